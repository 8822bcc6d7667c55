#pragma once

#include <optional>
#include <string>

#include "roofcast/toolchain/child.hpp"

namespace roofcast::recorder {

/// Decides how long to wait for the processes that a program leaves running when it ends. They may still have GPU
/// work to do, or they may be servers that never end.
class Background {
 public:
  static constexpr double patience_seconds = 10;

  /// Takes the processes that run at this time, and whether any is using CUDA. Returns whether to wait on.
  bool goes_on(const std::vector<toolchain::Relative>& family, bool uses_cuda, double seconds);

  /// Names the idle processes that were given up, if there were any.
  [[nodiscard]] const std::optional<std::string>& warning() const { return warning_; }

 private:
  std::optional<double> idle_since_seconds_;
  double cpu_seconds_then_ = 0;
  bool was_empty_ = false;
  std::optional<std::string> warning_;
};

}  // namespace roofcast::recorder
