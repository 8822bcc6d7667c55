// A *range* is a named stretch of a program, such as an NVTX range or the call of a PyTorch module. Ranges nest, and
// each turn of a recording lies in the innermost one that was open when the host asked for it. No time depends on them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace roofcast {

/// Ranges nest in this order. The letters are those of a recording's file.
enum class RangeKind : char {
  marked = 'r',     ///< The program marked it, with NVTX or PyTorch's record_function.
  module = 'm',     ///< It is named as by named_modules(), or by its type if it has no parent.
  line = 'l',       ///< This is the innermost line of the user's own Python code.
  backward = 'b',   ///< Autograd runs this node. The modules and the line are those of its forward pass.
  operation = 'o',  ///< This is an operator of PyTorch, or an algorithm of CUB or Thrust.
};

struct Range {
  static constexpr std::int32_t none = -1;

  std::int32_t parent = none;  ///< The parent is an earlier range.
  RangeKind kind = RangeKind::marked;
  std::string name;
  std::string type{};  ///< Only a module has one.

  auto operator<=>(const Range&) const = default;
};

/// From this turn on, the program is in another range, or in the same one anew.
struct RangeChange {
  std::int32_t turn = 0;
  std::int32_t range = Range::none;
  std::int32_t begun = 0;  ///< So many of the innermost ranges begin here. The others go on, or are taken up again.
};

struct ProgramRanges {
  std::vector<Range> all;
  std::vector<RangeChange> changes;  ///< They are in the order of the turns.
};

}  // namespace roofcast
