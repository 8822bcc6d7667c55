#include "roofcast/expression/operators.hpp"

#include <algorithm>
#include <cmath>

#include "roofcast/base/format.hpp"

namespace roofcast::expression {
namespace {

std::int64_t quotient(std::int64_t left, std::int64_t right) {
  if (right == 0) fail("division by zero");
  return right == -1 ? checked_product(left, -1) : left / right;
}

std::int64_t quotient_rounded_up(std::int64_t left, std::int64_t right) {
  const std::int64_t truncated = quotient(left, right);
  return truncated + static_cast<int>(truncated * right != left && (left < 0) == (right < 0));
}

int shift_count(std::int64_t bits) {
  if (bits < 0 || bits > 62) fail("cannot shift by {} bits; the count must be from 0 to 62", bits);
  return static_cast<int>(bits);
}

template <class T>
bool compared(Op op, T left, T right) {
  switch (op) {
    case Op::less:
      return left < right;
    case Op::less_equal:
      return left <= right;
    case Op::greater:
      return left > right;
    case Op::greater_equal:
      return left >= right;
    case Op::equal:
      return left == right;
    case Op::not_equal:
      return left != right;
    case Op::logical_and:
      return left != 0 && right != 0;
    default:
      return left != 0 || right != 0;
  }
}

/// Applies SplitMix64's finaliser, and cuts the result to 31 bits.
std::int64_t scrambled(std::int64_t value) {
  std::uint64_t bits = static_cast<std::uint64_t>(value) + 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return static_cast<std::int64_t>(bits >> 33);
}

Number truth(bool value) { return Number::integer(value ? 1 : 0); }

Number apply_unary(Op op, Number value) {
  const double real = value.as_real();
  switch (op) {
    case Op::negate:
      return apply(Op::multiply, value, Number::integer(-1));
    case Op::logical_not:
      return truth(!value.is_true());
    case Op::complement:
      return Number::integer(~value.as_integer());
    case Op::abs:
      return real < 0 ? apply_unary(Op::negate, value) : value;
    case Op::floor:
      return value.is_real() ? Number::nearest_kind(std::floor(real)) : value;
    case Op::ceil:
      return value.is_real() ? Number::nearest_kind(std::ceil(real)) : value;
    case Op::sqrt:
      return Number::real(std::sqrt(real));
    case Op::rsqrt:
      return Number::real(1 / std::sqrt(real));
    case Op::exp:
      return Number::real(std::exp(real));
    case Op::exp2:
      return Number::real(std::exp2(real));
    case Op::log:
      return Number::real(std::log(real));
    case Op::log2:
      return Number::real(std::log2(real));
    case Op::sin:
      return Number::real(std::sin(real));
    case Op::cos:
      return Number::real(std::cos(real));
    case Op::tanh:
      return Number::real(std::tanh(real));
    case Op::hash:
      return Number::integer(scrambled(value.as_integer()));
    case Op::to_integer:
      return value.is_real() ? Number::integer(Number::real(std::trunc(real)).as_integer()) : value;
    default:
      return Number::real(real);
  }
}

Number apply_reals(Op op, Number left, Number right) {
  const double a = left.as_real();
  const double b = right.as_real();
  if (op >= Op::less && op <= Op::logical_or) return truth(compared(op, a, b));
  switch (op) {
    case Op::add:
      return Number::real(a + b);
    case Op::subtract:
      return Number::real(a - b);
    case Op::multiply:
      return Number::real(a * b);
    case Op::divide:
      if (b == 0) fail("division by zero");
      return Number::real(a / b);
    case Op::min:
      return Number::real(std::min(a, b));
    case Op::max:
      return Number::real(std::max(a, b));
    default:
      return Number::integer(apply_integers(op, left.as_integer(), right.as_integer()));
  }
}

}  // namespace

void fail_overflow() { fail("the result overflows 64 bits"); }

std::int64_t apply_integers(Op op, std::int64_t left, std::int64_t right) {
  switch (op) {
    case Op::add:
      return checked_sum(left, right);
    case Op::subtract:
      return checked_sum(left, checked_product(right, -1));
    case Op::multiply:
      return checked_product(left, right);
    case Op::divide:
      return quotient(left, right);
    case Op::remainder:
      return left - quotient(left, right) * right;
    case Op::shift_left:
      return checked_product(left, std::int64_t{1} << shift_count(right));
    case Op::shift_right:
      return left >> shift_count(right);
    case Op::bit_and:
      return left & right;
    case Op::bit_or:
      return left | right;
    case Op::bit_xor:
      return left ^ right;
    case Op::min:
      return std::min(left, right);
    case Op::max:
      return std::max(left, right);
    case Op::ceil_div:
      return quotient_rounded_up(left, right);
    case Op::round_up:
      return checked_product(quotient_rounded_up(left, right), right);
    default:
      return compared(op, left, right) ? 1 : 0;
  }
}

Number apply(Op op, Number left, Number right) {
  if (is_unary(op)) return apply_unary(op, left);
  const bool integers = !left.is_real() && !right.is_real();
  if (op == Op::pow) {
    const double power = std::pow(left.as_real(), right.as_real());
    return integers ? Number::nearest_kind(power) : Number::real(power);
  }
  return integers ? Number::integer(apply_integers(op, left.as_integer(), right.as_integer()))
                  : apply_reals(op, left, right);
}

}  // namespace roofcast::expression
