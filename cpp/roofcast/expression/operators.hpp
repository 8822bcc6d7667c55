#pragma once

#include <cstdint>

#include "roofcast/expression/number.hpp"

namespace roofcast::expression {

enum class Op : std::uint8_t {
  // clang-format off
  constant, variable, conditional,
  negate, logical_not, complement, abs, floor, ceil, sqrt, rsqrt, exp, exp2, log, log2, sin, cos, tanh, hash,
  to_integer, to_half, to_float, to_double,
  add, subtract, multiply, divide, remainder, shift_left, shift_right, bit_and, bit_or, bit_xor,
  less, less_equal, greater, greater_equal, equal, not_equal, logical_and, logical_or,
  min, max, ceil_div, round_up, pow,
  subscript, shuffle, atomic, read_only_load, coherent_load,  // These occur only in a kernel's statements.
  // clang-format on
};

constexpr bool is_unary(Op op) { return op >= Op::negate && op <= Op::to_double; }
constexpr bool is_comparison(Op op) { return op >= Op::less && op <= Op::not_equal; }

/// Returns the result of a unary or binary operator. Throws on division by zero, overflow and results that are not
/// finite.
Number apply(Op op, Number left, Number right = {});

/// Does the same for a binary operator on integers.
std::int64_t apply_integers(Op op, std::int64_t left, std::int64_t right);

[[noreturn]] void fail_overflow();

inline std::int64_t checked_sum(std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  if (__builtin_add_overflow(left, right, &result)) fail_overflow();
  return result;
}

inline std::int64_t checked_product(std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  if (__builtin_mul_overflow(left, right, &result)) fail_overflow();
  return result;
}

}  // namespace roofcast::expression
