// The logs folder reads what compilers print about kernels. A log is cleaned into lines and sorted into one stream per
// parallel job; the lines become messages; and the messages are paired up into a KernelRecord per kernel and target.
// What cannot be paired for certain becomes a Doubt rather than a guess. Findings hold both.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "roofcast/workload/resources.hpp"

namespace roofcast {

/// Describes one kernel for one target. What the file does not say is unset.
struct KernelRecord {
  std::string name;    ///< It is kept as printed.
  std::string arch{};  ///< It reads like "sm_90a", and is empty if unknown.
  std::optional<int> registers{};
  std::optional<std::int64_t> static_shared_bytes{};  ///< It omits the bytes that the driver reserves.
  std::optional<std::int64_t> stack_bytes{};
  std::optional<std::int64_t> spill_store_bytes{};
  std::optional<std::int64_t> spill_load_bytes{};
  std::optional<int> barriers{};
  std::optional<int> parameters{};
  std::optional<int> max_threads{};

  bool operator==(const KernelRecord&) const = default;

  /// What is unset takes the default of Resources.
  [[nodiscard]] Resources resources() const;
};

/// Names something in a file that cannot be trusted, and the kernels that are left out for it.
struct Doubt {
  std::string message;
  std::vector<std::string> kernels{};
};

struct Findings {
  std::vector<KernelRecord> records;
  std::vector<Doubt> doubts;
  /// This is the symbol of the template instance that was asked for, whatever its spelling was.
  std::string instance{};

  void append(const Findings& other);

  /// Names the sound kernels and the doubtful ones, sorted and each once.
  [[nodiscard]] std::vector<std::string> names() const;
};

/// Finds the kernel's record, if it has any, for the code that the card would run, or else for the nearest target.
const KernelRecord* record_for(const std::vector<KernelRecord>& records, const std::string& name,
                               int compute_capability);

}  // namespace roofcast
