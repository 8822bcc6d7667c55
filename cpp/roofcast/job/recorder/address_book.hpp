#pragma once

#include <cstring>
#include <map>
#include <set>
#include <string_view>

#include "roofcast/job/recorder/messages.hpp"
#include "roofcast/job/recording.hpp"

namespace roofcast::recorder {

/// Keeps a process's allocations and views, by which numbers among a launch's parameters are known for pointers.
class AddressBook {
 public:
  void add(const messages::Allocation& allocation, std::string_view symbol);
  void add(const messages::View& view);

  /// Returns what it was.
  MemoryRange remove(std::uint64_t address);

  /// Notes the pointers in what the host copied to `address`.
  void note_data(std::uint64_t address, std::string_view bytes);
  void note_copy(std::uint64_t to, std::uint64_t from);

  [[nodiscard]] bool is_pointer(std::uint64_t value) const { return holder(value) || views_.contains(value); }
  [[nodiscard]] bool is_whole(const MemoryRange& range) const;
  [[nodiscard]] bool is_on_host(const MemoryRegion& region) const;

  /// Returns all that a kernel of that module can reach from these parameters.
  [[nodiscard]] std::vector<MemoryRegion> regions_of(const std::vector<std::string>& parameters, int module) const;

 private:
  struct Entry {
    messages::Allocation allocation;
    std::string symbol;
    std::set<std::uint64_t> points_to{};  ///< These are other allocations' starts and views' handles.
  };

  /// A pointer may be one past the end.
  [[nodiscard]] const Entry* holder(std::uint64_t address) const;
  void reach(std::vector<MemoryRegion>& regions, std::uint64_t value, const std::string& name,
             bool from_parameter) const;

  std::map<std::uint64_t, Entry> entries_;
  std::map<std::uint64_t, MemoryRegion> views_;
  std::multimap<int, std::uint64_t> variables_;  ///< The key is the module.
};

/// Calls action(offset, value) for each aligned 8 bytes.
template <class Action>
void for_each_word(std::string_view bytes, const Action& action) {
  for (std::size_t at = 0; at + sizeof(std::uint64_t) <= bytes.size(); at += sizeof(std::uint64_t)) {
    std::uint64_t value = 0;
    std::memcpy(&value, bytes.data() + at, sizeof value);
    action(at, value);
  }
}

}  // namespace roofcast::recorder
