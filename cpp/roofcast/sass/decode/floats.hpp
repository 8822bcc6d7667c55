#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "roofcast/sass/decode/effect.hpp"
#include "roofcast/sass/decode/statement.hpp"

// These functions do arithmetic as the card does. They have no branches where they can help it, so that they vectorise.
namespace roofcast::sass {

enum Rounding : std::uint8_t { to_nearest, downward, upward, toward_zero };

inline constexpr u32 float_sign = 0x80000000;
inline constexpr u32 float_infinity = 0x7f800000;
/// Arithmetic on floats gives no other NaN.
inline constexpr u32 float_nan = 0x7fffffff;

inline u32 rounding_of(const Statement& statement) {
  return statement.choice({"RN", "RM", "RP", "RZ", "ROUND", "FLOOR", "CEIL", "TRUNC"}, to_nearest) % 4;
}

inline u32 bits_of(float value) { return std::bit_cast<u32>(value); }
inline float float_of(u32 bits) { return std::bit_cast<float>(bits); }
inline u32 either(bool first, u32 a, u32 b) { return b ^ ((a ^ b) & (0 - u32{first})); }
inline u32 canonical(float value) { return std::isnan(value) ? float_nan : bits_of(value); }

/// A denormal number becomes a zero of its sign, as under the modifier FTZ.
inline float flushed(float value) {
  return float_of((bits_of(value) & float_infinity) == 0 ? bits_of(value) & float_sign : bits_of(value));
}

/// Returns a sum whose last bit is set if it is inexact. Rounding that to a narrower type gives what rounding the exact
/// sum would (Boldo and Melquiond, "Emulation of a FMA and correctly-rounded sums").
template <class Real>
Real sum_rounded_to_odd(Real a, Real b) {
  using Bits = std::conditional_t<sizeof(Real) == sizeof(u64), u64, u32>;
  const Real sum = a + b, of_b = sum - a, error = (a - (sum - of_b)) + (b - of_b);
  const Bits bits = std::bit_cast<Bits>(sum), too_large = (bits ^ std::bit_cast<Bits>(error)) >> (8 * sizeof(Bits) - 1);
  return std::bit_cast<Real>(std::abs(error) > 0 ? (bits - too_large) | 1 : bits);
}

inline float rounded_float(double value, u32 rounding) {
  const auto nearest = static_cast<float>(value);
  const u32 bits = bits_of(nearest), outward = u32{rounding == upward - (bits >> 31)};
  const u32 inward = u32{rounding != to_nearest} & ~outward;
  const double excess = std::abs(double{nearest}) - std::abs(value);
  return float_of(bits + (outward & u32{excess < 0}) - (inward & u32{excess > 0}));
}

template <class Real>
Real rounded_whole(Real value, u32 rounding) {
  const Real nearest = std::rint(value);
  const u32 inward = u32{rounding == toward_zero};
  const u32 falls = (u32{rounding == downward} | (inward & u32{value > 0})) & u32{nearest > value};
  const u32 rises = (u32{rounding == upward} | (inward & u32{value < 0})) & u32{nearest < value};
  return std::copysign(nearest + static_cast<Real>(static_cast<i32>(rises - falls)), value);
}

template <class Real>
u32 satisfies(Real a, Real b, u32 relation) {
  return (u32{a < b} & relation) | (u32{a == b} & relation >> 1) | (u32{a > b} & relation >> 2) |
         (u32{std::isunordered(a, b)} & relation >> 3);
}

/// Returns the least or the greatest. A negative zero lies below a positive one, and a number beats a NaN unless told
/// otherwise.
inline u32 extreme_float(float a, float b, u32 least, u32 keeps_nan) {
  const auto rank = [](float x) { return std::bit_cast<i32>(x) ^ (std::bit_cast<i32>(x) >> 31 & INT32_MAX); };
  const u32 first = (u32{u32{rank(a) < rank(b)} == least} & ~u32{std::isnan(a)}) | u32{std::isnan(b)};
  return either((keeps_nan & u32{std::isunordered(a, b)}) != 0, float_nan,
                canonical(float_of(either(first != 0, bits_of(a), bits_of(b)))));
}

/// Reads the low 16 bits as a half or a bfloat16.
inline float from_half(u32 bits, bool bf16) {
  constexpr u32 rebias = (127 - 15) << 23;
  const u32 magnitude = (bits & 0x7fff) << 13, exponent = bits & 0x7c00;
  const u32 denormal = bits_of(float_of(magnitude + rebias + (1 << 23)) - 0x1p-14F);
  const u32 half = either(exponent == 0, denormal, magnitude + either(exponent == 0x7c00, 2 * rebias, rebias));
  return float_of(either(bf16, bits << 16, half | (bits & 0x8000) << 16));
}

/// Rounds to the nearest.
inline u32 to_half(float value, bool bf16) {
  const auto without_low_bits = [](u32 bits, int count) {
    return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
  };
  const float size = std::abs(value);
  const u32 normal = std::min(without_low_bits(bits_of(size) - ((127 - 15) << 23), 13), 0x7c00U);
  const u32 half = either(size < 0x1p-14F, bits_of(size + 0.5F) - bits_of(0.5F), normal);
  return either(std::isnan(value), 0x7fff,
                either(bf16, without_low_bits(bits_of(value), 16), half | (bits_of(value) >> 16 & 0x8000)));
}

/// Describes any float that is narrower than a single one.
struct NarrowFloat {
  int exponent_bits;
  int fraction_bits;
  bool has_infinity = true;  ///< If false, only the code of all ones is a NaN.

  [[nodiscard]] u32 nan() const { return (1U << (exponent_bits + fraction_bits)) - 1; }
  [[nodiscard]] u32 largest() const { return nan() - (has_infinity ? 1U << fraction_bits : 1); }
  [[nodiscard]] int least_exponent() const { return 2 - (1 << (exponent_bits - 1)); }

  [[nodiscard]] float value_of(u32 bits) const {
    const u32 code = bits & nan(), steps = std::max(code >> fraction_bits, 1U) - 1;
    const float size = code <= largest() ? std::ldexp(static_cast<float>(code - (steps << fraction_bits)),
                                                      static_cast<int>(steps) + least_exponent() - fraction_bits)
                       : has_infinity && code == largest() + 1 ? INFINITY
                                                               : NAN;
    return (bits & (nan() + 1)) != 0 ? -size : size;
  }

  [[nodiscard]] u32 bits_for(double value, u32 rounding, bool stays_finite = false) const {
    if (std::isnan(value)) return nan();
    const u32 sign = std::signbit(value) ? nan() + 1 : 0;
    if (std::isinf(value)) return sign | (largest() + (stays_finite ? 0 : 1));
    const int exponent = std::max(std::ilogb(value), least_exponent());
    const auto units = static_cast<u32>(std::abs(rounded_whole(std::ldexp(value, fraction_bits - exponent), rounding)));
    const u32 code = (static_cast<u32>(exponent - least_exponent()) << fraction_bits) + units;
    const bool overflows = !stays_finite && (rounding == to_nearest || rounding == (sign != 0 ? downward : upward));
    return sign | std::min(code, largest() + (overflows ? 1 : 0));
  }
};

enum Format : std::uint8_t {
  half_format,
  bf16_format,
  tf32_format,
  e4m3_format,
  e5m2_format,
  single_format,
  double_format,
  other_format
};

inline constexpr std::array<NarrowFloat, single_format> narrow_floats{
    {{5, 10}, {8, 7}, {8, 10}, {4, 3, false}, {5, 2}}};

/// Returns the format that a modifier names, after some that are skipped.
inline Format format_named(const Statement& statement, int skipped = 0, Format otherwise = single_format) {
  constexpr std::array<std::string_view, 11> names{"F16", "BF16", "TF32", "E4M3", "E5M2", "F32",
                                                   "F64", "E2M1", "E2M3", "E3M2", "E8"};
  for (const auto modifier : statement.modifiers) {
    const auto* found = std::find(names.begin(), names.end(), modifier);
    if (found != names.end() && skipped-- == 0)
      return static_cast<Format>(std::min<std::ptrdiff_t>(found - names.begin(), other_format));
  }
  return otherwise;
}

}  // namespace roofcast::sass
