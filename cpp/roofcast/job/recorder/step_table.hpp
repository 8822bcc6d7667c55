#pragma once

#include <unordered_map>

#include "roofcast/job/recorder/address_book.hpp"
#include "roofcast/job/recorder/code_store.hpp"

namespace roofcast::recorder {

/// Finds each piece of work among the job's steps, or adds it. So that memory and time stay bounded when an argument
/// or the data is ever new, as a loop's counter is, work may be given the step of other work that is much like it.
class StepTable {
 public:
  explicit StepTable(std::vector<JobStep>& steps) : steps_(steps) {}

  std::int32_t launch(const KnownKernel& kernel, int module, const messages::Launch& launch, Submission submission,
                      std::string_view arguments, const AddressBook& addresses);
  std::int32_t move(const messages::Move& move, std::string_view data, const AddressBook& addresses);
  std::int32_t call(const CallStep& call);
  std::int32_t free(const MemoryRange& range);

  [[nodiscard]] std::vector<std::string> assumptions() const;

 private:
  /// Work that differs only in its numbers and addresses.
  struct Family {
    std::vector<std::string> numbers;  ///< Each is a launch's arguments without their pointers.
    std::size_t members = 0;
    std::int32_t latest = Turn::none;
  };

  const std::string& kept_numbers(Family& family, std::string numbers);
  std::shared_ptr<const HostData> kept_data(std::string_view data, std::size_t hash);
  template <class Make>
  std::int32_t find_or_add(Family& family, std::size_t key, std::size_t most_members, const Make& make);

  std::vector<JobStep>& steps_;
  std::unordered_map<std::size_t, Family> families_;
  std::unordered_map<std::size_t, std::int32_t> known_;  ///< The key is a hash of all that makes a step.
  std::unordered_map<std::size_t, std::shared_ptr<const HostData>> data_;
  std::int64_t data_bytes_ = 0;
  std::int64_t dropped_bytes_ = 0;
  std::int64_t likened_ = 0;
};

}  // namespace roofcast::recorder
