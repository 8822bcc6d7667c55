// These rules do arithmetic on pairs of halves or bfloat16s, each pair in one word.
#include "roofcast/sass/decode/floats.hpp"
#include "roofcast/sass/decode/rules.hpp"

namespace roofcast::sass::rules {
namespace {

constexpr u32 half_signs = 0x80008000;

u32 both_halves(float value, bool bf16) { return to_half(value, bf16) * 0x10001; }

Slot halves_of(Lowering& to, const Operand& operand) {
  if (operand.has(".F32")) {
    const auto truncated = [](float a) { return narrow_floats[half_format].bits_for(a, toward_zero) * 0x10001; };
    return to.apply_seldom(truncated, to.real(operand));
  }
  if (operand.is(Operand::Kind::value_register) && operand.named.zero())
    return to.number(operand.negated ? half_signs : 0);
  Slot word = to.bits(operand);
  const u32 low_shift = operand.has(".H1") ? 16 : 0, high_shift = operand.has("_H0") ? 0 : 16;
  if (low_shift != 0 || high_shift == 0 || operand.absolute || operand.negated) {
    const auto arranged = [](u32 a, Fixed low, Fixed high, Fixed kept, Fixed flipped) {
      return (((a >> low.value & 0xffff) | a >> high.value << 16) & kept.value) ^ flipped.value;
    };
    word = to.apply(non_affine, arranged, word, to.number(low_shift), to.number(high_shift),
                    to.number(operand.absolute ? ~half_signs : ~0U), to.number(operand.negated ? half_signs : 0));
  }
  return word;
}

Slot flushed_halves(Lowering& to, Slot word) {
  const auto flush = [](u32 a) {
    return a & ((a & 0x7c00) != 0 ? ~0U : ~0x3ffU) & ((a & 0x7c000000) != 0 ? ~0U : ~0x3ff0000U);
  };
  return to.has("FTZ") || to.has("FMZ") ? to.apply(non_affine, flush, word) : word;
}

/// An immediate pair is two operands, the upper half first.
Slot take_halves(Lowering& to, bool bf16) {
  if (!to.peek().is(Operand::Kind::number)) return flushed_halves(to, halves_of(to, to.take()));
  const auto half = [&] { return to_half(static_cast<float>(to.take().real.value_or(0)), bf16); };
  const u32 high = half();
  return to.number(high << 16 | half());
}

/// Applies a function of floats to the lower halves of some words and to the upper ones.
template <class Function, class... Words>
u32 on_both_halves(const Function& function, bool bf16, Words... words) {
  return to_half(function(from_half(words, bf16)...), bf16) | to_half(function(from_half(words >> 16, bf16)...), bf16)
                                                                  << 16;
}

template <bool Bf16>
Slot fused_halves(Lowering& to, Slot a, Slot b, Slot c) {
  const auto fused = [](u32 p, u32 q, u32 r) {
    const auto once_rounded = [](float x, float y, float z) {
      // The product is exact, unless it is of bfloat16s and leaves the range of normal floats.
      const float size = std::abs(x * y), odd = sum_rounded_to_odd(x * y, z);
      if constexpr (!Bf16) return odd;
      return float_of(
          either((u32{size < 0x1p-126F} | u32{std::isinf(size)}) != 0, bits_of(std::fma(x, y, z)), bits_of(odd)));
    };
    return on_both_halves(once_rounded, Bf16, p, q, r);
  };
  return to.apply(non_affine, fused, a, b, c);
}

Slot extreme_halves(Lowering& to, Slot a, Slot b, Slot least, bool keeps_nan, bool bf16) {
  const auto extreme = [](u32 p, u32 q, u32 lower, Fixed nan, Fixed is_bf16) {
    return on_both_halves([&](float x, float y) { return float_of(extreme_float(x, y, lower, nan.value)); },
                          is_bf16.value, p, q);
  };
  return to.apply(non_affine, extreme, a, b, least, to.number(keeps_nan), to.number(bf16));
}

}  // namespace

Slot half_as_float(Lowering& to, const Operand& operand, bool bf16) {
  if (operand.real || operand.has(".F32")) return to.real(operand);
  const auto widened = [](u32 a, Fixed shift, Fixed kept, Fixed flipped, Fixed is_bf16) {
    return canonical(from_half((a >> shift.value & kept.value) ^ flipped.value, is_bf16.value));
  };
  return to.apply(non_affine, widened, to.bits(operand), to.number(operand.has(".H1") ? 16 : 0),
                  to.number(operand.absolute ? 0x7fff : 0xffff), to.number(operand.negated ? 0x8000 : 0),
                  to.number(bf16));
}

Slot packed_halves(Lowering& to, Slot low, Slot high, bool bf16) {
  const auto pack = [](float a, float b, Fixed is_bf16) {
    return to_half(a, is_bf16.value) | to_half(b, is_bf16.value) << 16;
  };
  return to.apply(non_affine, pack, low, high, to.number(bf16));
}

void half_arithmetic(Lowering& to) {
  const bool bf16 = to.has("BF16_V2");
  to.instruction().operation.bf16 = bf16;
  const Operand& destination = to.take();
  const bool adds = to.statement().name.starts_with("HADD"), multiplies = to.statement().name.starts_with("HMUL");
  // With -RZ as a factor or a term these only convert a half or load a constant.
  const auto is_zero = [](const Operand& operand) {
    return operand.is(Operand::Kind::value_register) && operand.named.zero();
  };
  const Operand &first = to.peek(), &second = to.peek(1);
  if (is_zero(first)) to.instruction().operation.flops = 0;
  if (to.has("F32")) {
    if (adds && (is_zero(first) ? first.negated : is_zero(second) && second.negated))
      return to.assign(destination, half_as_float(to, is_zero(first) ? second : first, bf16));
    const auto sum = [](float x, float y) { return canonical(x + y); };
    return to.assign(destination,
                     adds ? to.apply_seldom(sum, half_as_float(to, first, bf16), half_as_float(to, second, bf16))
                          : to.unknown_value());
  }

  const Slot a = take_halves(to, bf16), b = adds ? to.number(both_halves(1, bf16)) : take_halves(to, bf16);
  const Slot c = multiplies ? to.number(half_signs) : take_halves(to, bf16), zero = to.number(0);
  if (a == to.number(half_signs) && b == zero && to.statement().modifiers.size() <= (to.has("MMA") ? 1 : 0))
    return to.assign(destination, c);
  Slot result = flushed_halves(to, bf16 ? fused_halves<true>(to, a, b, c) : fused_halves<false>(to, a, b, c));
  if (to.has("RELU") || to.has("SAT")) result = extreme_halves(to, result, zero, zero, to.has("RELU"), bf16);
  if (to.has("SAT")) result = extreme_halves(to, result, to.number(both_halves(1, bf16)), to.number(1), false, bf16);
  to.assign(destination, result);
}

void half_minimum(Lowering& to) {
  const bool bf16 = to.has("BF16_V2"), of_three = to.statement().name == "VHMNMX";
  to.instruction().operation.bf16 = bf16 && !of_three;
  const Operand& destination = to.take();
  Operand first = to.peek(), second = to.peek(1);
  Slot result = take_halves(to, bf16);
  std::vector others{take_halves(to, bf16)};
  if (of_three) others.push_back(take_halves(to, bf16));
  const Slot least = to.take_predicate(true);
  for (const Slot other : others) result = extreme_halves(to, result, other, least, to.has("NAN"), bf16);
  if (to.has("XORSIGN")) {
    first.absolute = second.absolute = false;
    const auto with_both_signs = [](u32 sizes, u32 a, u32 b) {
      return sizes | ((a ^ b) & half_signs & ~(sizes + 0x10001));
    };
    result = to.apply_seldom(with_both_signs, result, halves_of(to, first), halves_of(to, second));
  }
  to.assign(destination, result);
}

void half_compare(Lowering& to) {
  const bool to_register = !to.peek().is(Operand::Kind::predicate), bf16 = to.has("BF16_V2");
  to.instruction().operation.bf16 = bf16;
  const auto results = to_register ? std::vector{to.take()} : to.take_predicates();
  const Slot a = take_halves(to, bf16), b = take_halves(to, bf16);
  // Bit 2 x + y of the table combines the comparison's x with the predicate's y.
  const auto test = [](u32 x, u32 y, u32 p, Fixed relation, Fixed table, Fixed is_bf16) {
    const auto half = [&](int shift) {
      const u32 truth =
          satisfies(from_half(x >> shift, is_bf16.value), from_half(y >> shift, is_bf16.value), relation.value);
      return u64{table.value >> (2 * truth + p) & 1};
    };
    return half(0) | half(16) << 32;
  };
  const Slot other = to.take_predicate(true), table = to.number(to.has("OR")    ? 0b1110
                                                                : to.has("XOR") ? 0b0110
                                                                                : 0b1000);
  auto [low, high] =
      to.apply(non_affine, test, a, b, other, to.number(relation_of(to.statement())), table, to.number(bf16));
  if (to_register) {
    const auto spread = [](u32 p, u32 q, Fixed truth) { return (p | q << 16) * truth.value; };
    low = to.apply(non_affine, spread, low, high, to.number(to.has("BF") ? to_half(1, bf16) : 0xffff));
  } else if (to.has("H_AND")) {
    low = to.select(low, high, to.number(0));
    high = to.inverse(low);
  }
  to.assign(results[0], low);
  if (results.size() > 1) to.assign(results[1], high);
}

}  // namespace roofcast::sass::rules
