#include <numbers>

#include "roofcast/sass/decode/floats.hpp"
#include "roofcast/sass/decode/rules.hpp"

namespace roofcast::sass::rules {
namespace {

Slot float_constant(Lowering& to, float value) { return to.number(std::bit_cast<u32>(value)); }

bool named(const Lowering& to, std::string_view part) {
  return to.statement().name.find(part) != std::string_view::npos;
}

float special_value(float a, u32 function) {
  constexpr float turn = 2 * std::numbers::pi_v<float>;  // the hardware takes angles in whole turns
  switch (function) {
    case 0:
      return 1 / a;
    case 1:
      return 1 / std::sqrt(a);
    case 2:
      return std::sqrt(a);
    case 3:
      return std::exp2(a);
    case 4:
      return std::log2(a);
    case 5:
      return std::sin(turn * a);
    case 6:
      return std::cos(turn * a);
    default:
      return std::tanh(a);
  }
}

}  // namespace

void float_arithmetic(Lowering& to) {
  if (to.statement().name.ends_with('2')) to.instruction().operation.passes = 2;  // on a pair of floats
  const Operand& destination = to.take();
  const Slot a = to.real(to.take());
  const Slot b = named(to, "ADD") ? float_constant(to, 1) : to.real(to.take());
  const Slot c = named(to, "MUL") ? float_constant(to, -0.0F) : to.real(to.take());
  const u32 rounding = rounding_of(to.statement());
  const auto nearest = [](float x, float y, float z) { return std::fma(x, y, z); };
  const auto directed = [](float x, float y, float z, Fixed mode) {
    return rounded_float(double{x} * y + z, mode.value);
  };
  Slot result = rounding == to_nearest ? to.apply(non_affine, nearest, a, b, c)
                                       : to.apply(non_affine, directed, a, b, c, to.number(rounding));
  if (const int scale = to.statement().choice({"D8", "D4", "D2", "M1", "M2", "M4", "M8"}); scale >= 0) {
    result = to.apply(non_affine, nearest, result, float_constant(to, std::ldexp(1.0F, scale - 3)),
                      float_constant(to, -0.0F));
  }
  if (to.has("SAT")) result = to.apply(non_affine, [](float x) { return x > 0 ? (x < 1 ? x : 1.0F) : 0.0F; }, result);
  to.assign(destination, result);
  if (to.statement().name.ends_with('2')) to.assign(destination, result, 1);
}

void float_minimum(Lowering& to) {
  const Operand& destination = to.take();
  Slot result = to.real(to.take());
  std::vector others{to.real(to.take())};
  if (named(to, "3")) others.push_back(to.real(to.take()));
  const Slot least = to.take_predicate(true);
  const auto extreme = [](float a, float b, u32 p) {
    return (u32{a < b} == p && !std::isnan(a)) || std::isnan(b) ? a : b;
  };
  for (const Slot other : others) result = to.apply(non_affine, extreme, result, other, least);
  to.assign(destination, result);
}

void float_select(Lowering& to) {
  const Operand& destination = to.take();
  const Slot a = to.real(to.take()), b = to.real(to.take());
  to.assign(destination, to.select(to.take_predicate(true), a, b));
}

void float_compare(Lowering& to) {
  const bool to_register = !to.peek().is(Operand::Kind::predicate);
  const auto results = to_register ? std::vector{to.take()} : to.take_predicates();
  const Slot a = to.real(to.take()), b = to.real(to.take());
  const auto test = [](float x, float y, Fixed relation) { return satisfies(x, y, relation.value); };
  const Slot truth = to.apply(non_affine, test, a, b, to.number(relation_of(to.statement()) | as_real));
  to.last_effect().action = Action::compare;
  to.assign_test(results, truth);
  if (to_register) {
    to.assign(results[0],
              to.select(to.bits(results[0]), to.has("BF") ? float_constant(to, 1) : to.number(~0U), to.number(0)));
  }
}

void check_division(Lowering& to) {
  const Operand &awkward = to.take(), &a = to.take(), &b = to.take();
  const auto test = [](float x, float y) {
    return u32{!std::isnormal(x) || !std::isnormal(y) || !std::isnormal(x / y)};
  };
  to.assign(awkward, to.apply(non_affine, test, to.real(a), to.real(b)));
}

void special_function(Lowering& to) {
  const Operand &destination = to.take(), &source = to.take();
  if (to.has("RCP64H") || to.has("RSQ64H")) {
    const Slot high = source.real ? to.wide_real(source).high : to.real(source);
    const auto estimate = [](double a, Fixed root) { return 1 / (root.value ? std::sqrt(a) : a); };
    to.assign(destination, to.apply(non_affine, estimate, Pair{to.number(0), high}, to.number(to.has("RSQ64H"))).high);
  } else if (to.statement().modifiers.size() > 1) {
    to.assign(destination, to.unknown_value());
  } else {
    const Slot function = to.number(to.statement().choice({"RCP", "RSQ", "SQRT", "EX2", "LG2", "SIN", "COS"}));
    to.assign(
        destination,
        to.apply(non_affine, [](float a, Fixed f) { return special_value(a, f.value); }, to.real(source), function));
  }
}

void double_arithmetic(Lowering& to) {
  const Operand& destination = to.take();
  const Pair a = to.wide_real(to.take()), b = to.wide_real(to.take());
  if (named(to, "ADD")) {
    to.assign(destination, to.apply(non_affine, [](double x, double y) { return x + y; }, a, b));
  } else if (named(to, "MUL")) {
    to.assign(destination, to.apply(non_affine, [](double x, double y) { return x * y; }, a, b));
  } else {
    const auto fused = [](double x, double y, double z) { return std::fma(x, y, z); };
    to.assign(destination, to.apply(non_affine, fused, a, b, to.wide_real(to.take())));
  }
}

void double_compare(Lowering& to) {
  auto results = to.take_predicates();
  const Pair a = to.wide_real(to.take()), b = to.wide_real(to.take());
  u32 relation = relation_of(to.statement());
  if (to.has("MIN") || to.has("MAX")) {  // the second result tells whether both are NaN
    relation = to.has("MIN") ? when_less : when_greater;
    if (results.size() > 1) to.assign(results[1], to.number(0));
    results.resize(1);
  }
  const auto test = [](double x, double y, Fixed mode) { return satisfies(x, y, mode.value); };
  to.assign_test(results, to.apply(non_affine, test, a, b, to.number(relation)));
}

}  // namespace roofcast::sass::rules
