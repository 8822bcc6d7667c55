#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "roofcast/expression/operators.hpp"
#include "roofcast/expression/scanner.hpp"

namespace roofcast::expression {

inline constexpr std::string_view slashes_mistake =
    "'//' would start a comment; divide with '/', which rounds whole numbers towards zero, or comment with /* */";

/// Operators and parentheses may lie this deep within each other.
inline constexpr int max_expression_depth = 128;

using NodeId = std::int32_t;
inline constexpr NodeId no_node = -1;

struct Node {
  Op op = Op::constant;
  std::int32_t slot = -1;  ///< A variable has its slot here, and a function has 1 for the fast intrinsic.
  NodeId first = no_node;
  NodeId second = no_node;
  /// A conditional uses it, and so does a subscript, for the length in a[start : length].
  NodeId third = no_node;
  std::int32_t depth = 1;
  std::size_t offset = 0;
  Number value;
};

/// A tree holds the nodes of any number of expressions, operands before their operators.
using Tree = std::vector<Node>;

struct Syntax {
  std::function<std::int32_t(const Lexeme& name)> slot_of;  ///< It throws for an unknown name.
  bool in_kernel = false;                                   ///< It allows subscripts and CUDA's functions.
};

/// Appends the longest expression that starts at the scanner's next lexeme. Throws a Mistake.
NodeId parse(Scanner& scanner, const Syntax& syntax, Tree& tree);

/// Appends one node. Throws a Mistake if it lies too deep.
NodeId append(Tree& tree, Node node);

/// Returns false for no_node.
bool reads(const Tree& tree, NodeId root, std::int32_t slot);

/// Evaluates only the operands that C would. Throws a Mistake.
Number evaluate(const Tree& tree, NodeId root, std::span<const Number> slots);

[[noreturn]] void fail_unknown(std::string_view what, const Lexeme& name, const std::vector<std::string>& known);

}  // namespace roofcast::expression
