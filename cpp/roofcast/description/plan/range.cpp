#include "roofcast/description/plan/range.hpp"

#include <algorithm>
#include <cmath>

namespace roofcast::description {
namespace {

using expression::Op;

Range truth_range(bool surely, bool surely_not) { return {surely ? 1.0 : 0.0, surely_not ? 0.0 : 1.0}; }

Range logical_range(Op op, const Range& a, const Range& b) {
  const bool apart = a.high < b.low || a.low > b.high;
  const bool same = a.low == b.high && a.high == b.low;
  switch (op) {
    case Op::less:
      return truth_range(a.high < b.low, a.low >= b.high);
    case Op::less_equal:
      return truth_range(a.high <= b.low, a.low > b.high);
    case Op::greater:
      return logical_range(Op::less, b, a);
    case Op::greater_equal:
      return logical_range(Op::less_equal, b, a);
    case Op::equal:
      return truth_range(same, apart);
    case Op::not_equal:
      return truth_range(apart, same);
    case Op::logical_and:
      return truth_range(a.always_true() && b.always_true(), a.always_false() || b.always_false());
    default:
      return truth_range(a.always_true() || b.always_true(), a.always_false() && b.always_false());
  }
}

/// The operands must be finite and not negative.
Range arithmetic_range(Op op, bool real, const Range& a, const Range& b) {
  const auto cut = [&](double value) { return real ? value : std::floor(value); };
  switch (op) {
    case Op::add:
      return {a.low + b.low, a.high + b.high};
    case Op::subtract:
      return {a.low - b.high, a.high - b.low};
    case Op::multiply:
      return {a.low * b.low, a.high * b.high};
    case Op::divide:
      return b.low > 0 ? Range{cut(a.low / b.high), cut(a.high / b.low)} : Range{};
    case Op::remainder:
      if (b.low == b.high && b.low > 0 && a.high < 0x1p53 && std::floor(a.low / b.low) == std::floor(a.high / b.low))
        return {std::fmod(a.low, b.low), std::fmod(a.high, b.low)};
      return {0, std::min(a.high, std::max(b.high - 1, 0.0))};
    case Op::bit_and:
      return {0, std::min(a.high, b.high)};
    case Op::bit_or:
    case Op::bit_xor:
      return {0, std::exp2(std::ceil(std::log2(std::max(a.high, b.high) + 1))) - 1};
    case Op::shift_right:
      return {0, a.high};
    case Op::to_integer:
      return {std::floor(a.low), std::floor(a.high)};
    case Op::to_half:
    case Op::to_float:
    case Op::to_double:
      return a;
    default:
      return {};
  }
}

}  // namespace

Range range_of(Op op, bool real, const Range& first, const Range& second, const Range& third) {
  if (op >= Op::less && op <= Op::logical_or) return logical_range(op, first, second);
  switch (op) {
    case Op::logical_not:
      return truth_range(first.always_false(), first.always_true());
    case Op::hash:
      return {0, 0x1p31 - 1};
    case Op::min:
      return {std::min(first.low, second.low), std::min(first.high, second.high)};
    case Op::max:
      return {std::max(first.low, second.low), std::max(first.high, second.high)};
    case Op::conditional:
      if (first.always_true() || first.always_false()) return first.always_true() ? second : third;
      return {std::min(second.low, third.low), std::max(second.high, third.high)};
    default:
      const bool plain = first.low >= 0 && second.low >= 0 && std::isfinite(first.high + second.high);
      return plain ? arithmetic_range(op, real, first, second) : Range{};
  }
}

}  // namespace roofcast::description
