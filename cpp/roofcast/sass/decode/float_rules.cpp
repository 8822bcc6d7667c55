#include <cfenv>
#include <numbers>

#include "roofcast/sass/decode/floats.hpp"
#include "roofcast/sass/decode/rules.hpp"

namespace roofcast::sass::rules {
namespace {

Slot float_constant(Lowering& to, float value) { return to.number(bits_of(value)); }

bool named(const Lowering& to, std::string_view part) {
  return to.statement().name.find(part) != std::string_view::npos;
}

/// Gives the nearest float to the power of two, but for one in millions.
float power_of_two(float exponent) {
  constexpr double whole_numbers = 0x1.8p52;
  const double a = std::clamp<double>(exponent, -200, 200), shifted = a + whole_numbers;
  const double x = (a - (shifted - whole_numbers)) * std::numbers::ln2;
  const double tail = 1. / 120 + x * (1. / 720 + x * (1. / 5040 + x * (1. / 40320 + x * (1. / 362880))));
  const double series = 1 + x * (1 + x * (1. / 2 + x * (1. / 6 + x * (1. / 24 + x * tail))));
  return static_cast<float>(series * std::bit_cast<double>((std::bit_cast<u64>(shifted) + 1023) << 52));
}

/// The card's estimates are within two units of the last place of these. It takes denormal numbers for zeros.
Slot special_value(Lowering& to, Slot a) {
  const auto of = [&](auto function) {
    return to.apply(non_affine, [](float x) { return canonical(flushed(decltype(function){}(flushed(x)))); }, a);
  };
  if (to.has("RCP")) return of([](float x) { return 1 / x; });
  if (to.has("RSQ")) return of([](float x) { return static_cast<float>(1 / std::sqrt(double{x})); });
  if (to.has("SQRT")) return of([](float x) { return std::sqrt(x); });
  if (to.has("EX2")) return of([](float x) { return power_of_two(x); });
  const auto others = [](float x, Fixed function) {
    if (function.value == 0) return canonical(std::log2(flushed(x)));
    if (function.value == 1) return canonical(std::tanh(x));
    // The hardware takes angles in whole turns.
    const float angle = 2 * std::numbers::pi_v<float> * (x - std::nearbyint(x));
    return canonical(function.value == 2 ? std::sin(angle) : std::cos(angle));
  };
  return to.apply_seldom(others, a, to.number(to.statement().choice({"LG2", "TANH", "SIN", "COS"})));
}

/// Computes x * y + z. With FMZ, a zero times anything is a zero.
Slot fused_floats(Lowering& to, Slot x, Slot y, Slot z, bool negates_product, bool negates_term) {
  const u32 rounding = rounding_of(to.statement());
  const Slot first_sign = to.number(negates_product ? float_sign : 0),
             last_sign = to.number(negates_term ? float_sign : 0);
  if (rounding != to_nearest || to.has("FMZ")) {
    constexpr u32 flushes = 4, zero_wins = 8;
    const auto directed = [](u32 p, u32 q, u32 r, Fixed first, Fixed last, Fixed mode) {
      const auto taken = [&](u32 bits) { return either(mode.value & flushes, bits_of(flushed(float_of(bits))), bits); };
      const float a = float_of(taken(p ^ first.value)), b = float_of(taken(q)), c = float_of(taken(r ^ last.value));
      const u32 kept = either((u32{a == 0} | u32{b == 0}) * zero_wins & mode.value, 0, ~0U);
      // Rounding down is rounding up with the signs changed, which also gives a sum of zero its sign.
      const u32 mirror = either((mode.value & 3) == downward, float_sign, 0);
      const double product = double{float_of((bits_of(a) & kept) ^ mirror)} * float_of(bits_of(b) & kept);
      const float sum = rounded_float(sum_rounded_to_odd<double>(product, float_of(bits_of(c) ^ mirror)),
                                      (mode.value & 3) + (mirror >> 31));
      return taken(canonical(float_of(bits_of(sum) ^ mirror)));
    };
    const u32 mode = rounding | (to.has("FMZ") ? flushes | zero_wins : to.has("FTZ") ? flushes : 0);
    return to.apply(non_affine, directed, x, y, z, first_sign, last_sign, to.number(mode));
  }
  if (to.has("FTZ")) {
    const auto flushing = [](u32 a, float b, u32 c, Fixed first, Fixed last) {
      return canonical(
          flushed(std::fma(flushed(float_of(a ^ first.value)), flushed(b), flushed(float_of(c ^ last.value)))));
    };
    return to.apply(non_affine, flushing, x, y, z, first_sign, last_sign);
  }
  const auto with_signs = [](u32 a, float b, u32 c, Fixed first, Fixed last) {
    return canonical(std::fma(float_of(a ^ first.value), b, float_of(c ^ last.value)));
  };
  if (negates_product || negates_term) return to.apply(non_affine, with_signs, x, y, z, first_sign, last_sign);
  return to.apply(non_affine, [](float a, float b, float c) { return canonical(std::fma(a, b, c)); }, x, y, z);
}

/// Reads one float of an operand, without its negation. Operands of FADD2 and its like hold two, or one for both.
Slot unsigned_term(Lowering& to, Operand operand, int word) {
  operand.negated = false;
  const bool pair = operand.has("F32x2");
  if (pair) operand.named = operand.named.plus(operand.has("LO_HI") ? 1 - word : word);
  return to.real(operand);
}

double rounded_fma(double x, double y, double z, u32 rounding) {
  constexpr std::array modes{FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
  // Being volatile keeps the operation between the changes of mode.
  volatile double value = x;
  std::fesetround(modes[rounding % modes.size()]);
  value = std::fma(value, y, z);
  std::fesetround(FE_TONEAREST);
  return value;
}

}  // namespace

Slot flushed_real(Lowering& to, const Operand& operand) {
  const Slot value = to.real(operand);
  return to.has("FTZ") ? to.apply(non_affine, [](float a) { return flushed(a); }, value) : value;
}

Pair fused_doubles(Lowering& to, Pair a, Pair b, Pair c) {
  switch (rounding_of(to.statement())) {
    case to_nearest:
      return to.apply(non_affine, [](double x, double y, double z) { return std::fma(x, y, z); }, a, b, c);
    case downward:
      return to.apply_seldom([](double x, double y, double z) { return rounded_fma(x, y, z, downward); }, a, b, c);
    case upward:
      return to.apply_seldom([](double x, double y, double z) { return rounded_fma(x, y, z, upward); }, a, b, c);
    default:
      return to.apply_seldom([](double x, double y, double z) { return rounded_fma(x, y, z, toward_zero); }, a, b, c);
  }
}

void float_arithmetic(Lowering& to) {
  const bool on_pairs = to.statement().name.ends_with('2');
  if (on_pairs) to.instruction().operation.passes = 2;
  const auto constant = [](double value) { return Operand{.kind = Operand::Kind::number, .real = value}; };
  const Operand &destination = to.take(), &a = to.take();
  const Operand b = named(to, "ADD") ? constant(1) : to.take();
  // This zero leaves the sign of every product as it is.
  const Operand c = named(to, "MUL") ? constant(rounding_of(to.statement()) == downward ? 0.0 : -0.0) : to.take();
  std::vector<Slot> results;
  for (int word = 0; word < (on_pairs ? 2 : 1); ++word) {
    // FHADD and FHFMA take halves for all but their last operand.
    const auto factor = [&](const Operand& operand) {
      if (!named(to, "FH") || operand.real) return unsigned_term(to, operand, word);
      Operand positive = operand;
      positive.negated = false;
      return half_as_float(to, positive, to.has("BF16"));
    };
    Slot x = factor(a);
    if (const int scale = to.statement().choice({"D8", "D4", "D2", "M1", "M2", "M4", "M8"}); scale >= 0) {
      x = to.apply(
          non_affine, [](float p, float q) { return p * q; }, x, float_constant(to, std::ldexp(1.0F, scale - 3)));
    }
    const Slot y = factor(b), z = unsigned_term(to, c, word);
    Slot result = fused_floats(to, x, y, z, a.negated != b.negated, c.negated);
    if (to.has("SAT")) result = to.apply(non_affine, [](float v) { return v > 0 ? (v < 1 ? v : 1.0F) : 0.0F; }, result);
    results.push_back(result);
  }
  to.assign(destination, results);
}

void float_minimum(Lowering& to) {
  const Operand &destination = to.take(), &first = to.take(), &second = to.take();
  Slot result = flushed_real(to, first);
  std::vector others{flushed_real(to, second)};
  if (named(to, "3")) others.push_back(flushed_real(to, to.take()));
  const Slot least = to.take_predicate(true);
  const auto extreme = [](float a, float b, u32 p, Fixed nan) { return extreme_float(a, b, p, nan.value); };
  for (const Slot other : others)
    result = to.apply(non_affine, extreme, result, other, least, to.number(to.has("NAN")));
  const auto with_both_signs = [](u32 size, u32 a, u32 b) {
    return size == float_nan ? size : size | ((a ^ b) & float_sign);
  };
  if (to.has("XORSIGN")) result = to.apply_seldom(with_both_signs, result, to.bits(first), to.bits(second));
  to.assign(destination, result);
}

void float_select(Lowering& to) {
  const Operand& destination = to.take();
  const Slot a = flushed_real(to, to.take()), b = flushed_real(to, to.take());
  to.assign(destination, to.select(to.take_predicate(true), a, b));
}

void float_compare(Lowering& to) {
  const bool to_register = !to.peek().is(Operand::Kind::predicate);
  const auto results = to_register ? std::vector{to.take()} : to.take_predicates();
  const Slot a = flushed_real(to, to.take()), b = flushed_real(to, to.take());
  const auto test = [](float x, float y, Fixed relation) { return satisfies(x, y, relation.value); };
  const Slot truth = to.apply(non_affine, test, a, b, to.number(relation_of(to.statement()) | as_real));
  to.last_effect().action = Action::compare;
  to.assign_test(results, truth);
  if (to_register) {
    to.assign(results[0],
              to.select(to.bits(results[0]), to.has("BF") ? float_constant(to, 1) : to.number(~0U), to.number(0)));
  }
}

/// The quick sequence is exact only if the reciprocal, the quotient and the remainder are all normal numbers.
void check_division(Lowering& to) {
  const Operand &awkward = to.take(), &a = to.take(), &b = to.take();
  const auto test = [](u32 x, u32 y) {
    const i32 above = static_cast<i32>(x >> 23 & 0xff) - 127, below = static_cast<i32>(y >> 23 & 0xff) - 127;
    return u32{above <= -103} | u32{above >= 128} | u32{below <= -126} | u32{below >= 125} |
           u32{above - below <= -125} | u32{above - below >= 127};
  };
  to.assign(awkward, to.apply(non_affine, test, to.real(a), to.real(b)));
}

void special_function(Lowering& to) {
  const Operand &destination = to.take(), &source = to.take();
  if (to.has("RCP64H") || to.has("RSQ64H")) {
    const auto estimate = [](u32 word, Fixed root) {
      const auto without_denormal = [](u32 high) { return (high & 0x7ff00000) == 0 ? high & float_sign : high; };
      const auto a = std::bit_cast<double>(u64{without_denormal(word)} << 32);
      return without_denormal(static_cast<u32>(std::bit_cast<u64>(1 / (root.value ? std::sqrt(a) : a)) >> 32));
    };
    const Slot high = source.real ? to.wide_real(source).high : to.real(source);
    to.assign(destination, to.apply(non_affine, estimate, high, to.number(to.has("RSQ64H"))));
  } else if (const Format format = format_named(to.statement()); format <= bf16_format) {
    const bool bf16 = format == bf16_format;
    to.assign(destination, packed_halves(to, special_value(to, half_as_float(to, source, bf16)), to.number(0), bf16));
  } else {
    to.assign(destination,
              to.statement().modifiers.size() > 1 ? to.unknown_value() : special_value(to, to.real(source)));
  }
}

void double_arithmetic(Lowering& to) {
  const Operand& destination = to.take();
  const Pair a = to.wide_real(to.take()), b = to.wide_real(to.take());
  const u32 rounding = rounding_of(to.statement());
  if (named(to, "ADD")) {
    to.assign(destination, rounding == to_nearest ? to.apply(
                                                        non_affine, [](double x, double y) { return x + y; }, a, b)
                                                  : fused_doubles(to, a, to.wide_real({.real = 1}), b));
  } else if (named(to, "MUL")) {
    to.assign(destination, rounding == to_nearest
                               ? to.apply(
                                     non_affine, [](double x, double y) { return x * y; }, a, b)
                               : fused_doubles(to, a, b, to.wide_real({.real = rounding == downward ? 0.0 : -0.0})));
  } else {
    to.assign(destination, fused_doubles(to, a, b, to.wide_real(to.take())));
  }
}

void double_compare(Lowering& to) {
  auto results = to.take_predicates();
  const Pair a = to.wide_real(to.take()), b = to.wide_real(to.take());
  if (!to.has("MIN") && !to.has("MAX")) {
    const auto test = [](double x, double y, Fixed mode) { return satisfies(x, y, mode.value); };
    const Slot truth = to.apply(non_affine, test, a, b, to.number(relation_of(to.statement()) | as_real));
    to.last_effect().action = Action::compare;
    return to.assign_test(results, truth);
  }
  // The first result tells whether to take the first operand, and the second whether both are NaN.
  const auto choice = [](double x, double y, Fixed least) {
    const auto rank = [](double v) { return std::bit_cast<i64>(v) ^ (std::bit_cast<i64>(v) >> 63 & INT64_MAX); };
    const u64 no_first = u64{std::isnan(x)}, no_second = u64{std::isnan(y)};
    return ((u64{u64{rank(x) < rank(y)} == least.value} | no_second) & ~no_first) | (no_first & no_second) << 32;
  };
  const Pair truths = to.apply(non_affine, choice, a, b, to.number(to.has("MIN")));
  if (results.size() > 1) to.assign(results[1], truths.high);
  results.resize(1);
  to.assign_test(results, truths.low);
}

}  // namespace roofcast::sass::rules
