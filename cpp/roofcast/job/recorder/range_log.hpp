#pragma once

#include <map>
#include <optional>

#include "roofcast/job/ranges.hpp"
#include "roofcast/job/recorder/messages.hpp"

namespace roofcast::recorder {

/// Makes one tree of the ranges that a program's processes open. Its changes still lack their turns.
class RangeLog {
 public:
  RangeChange take(int process, const messages::Ranges& message, std::string_view tail);

  /// Returns a change if the process is in another range than the one that sent the last message.
  std::optional<RangeChange> switch_to(int process);

  ProgramRanges ranges;

 private:
  std::map<Range, std::int32_t> numbers_;
  std::map<int, std::vector<std::int32_t>> open_;  ///< Each process has a list, outermost first.
  std::int32_t current_ = Range::none;
};

}  // namespace roofcast::recorder
