// The expression folder reads and evaluates C's arithmetic. The Scanner cuts text into lexemes, `parse` appends their
// nodes to a Tree, and a variable is the number of a slot, whose value the caller gives when it evaluates. A Mistake
// carries a byte offset, which the owner of the text turns into a place. Expression is all that for one formula;
// descriptions use the parts.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "roofcast/base/geometry.hpp"
#include "roofcast/expression/number.hpp"
#include "roofcast/expression/tree.hpp"

namespace roofcast {

/// Holds a C expression over named numbers; docs/descriptions.md lists the operators and functions. Errors, from
/// parsing and from evaluation, quote the text and give the column.
class Expression {
 public:
  /// Variable i of `names` reads slot i.
  explicit Expression(std::string_view text, const std::vector<std::string>& names = {});

  [[nodiscard]] Number evaluate(std::span<const Number> slots = {}) const;
  /// Throws if the value is not whole.
  [[nodiscard]] std::int64_t evaluate_integer(std::span<const Number> slots = {}) const;

  [[nodiscard]] bool reads(int slot) const;
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  [[noreturn]] void fail_at(const expression::Mistake& mistake) const;

  std::string text_;
  expression::Tree tree_;
  expression::NodeId root_ = expression::no_node;
};

/// Returns the value of `text` for the first `threads` threads of block 0, in thread order. It may use threadIdx,
/// blockDim and blockIdx with .x, .y or .z, warpSize, lane, and `constants`.
std::vector<std::int64_t> evaluate_per_thread(std::string_view text, Dim3 block, std::int64_t threads,
                                              const std::map<std::string, double>& constants = {});

}  // namespace roofcast
