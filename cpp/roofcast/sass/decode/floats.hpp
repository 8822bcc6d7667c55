#pragma once

#include <bit>
#include <cmath>

#include "roofcast/sass/decode/effect.hpp"
#include "roofcast/sass/decode/statement.hpp"

namespace roofcast::sass {

enum Rounding : std::uint8_t { to_nearest, downward, upward, toward_zero };

inline u32 rounding_of(const Statement& statement) {
  return statement.choice({"RN", "RM", "RP", "RZ", "ROUND", "FLOOR", "CEIL", "TRUNC"}, to_nearest) % 4;
}

inline float rounded_float(double value, u32 rounding) {
  const auto nearest = static_cast<float>(value);
  const bool down = rounding == downward || (rounding == toward_zero && value > 0);
  if (rounding == to_nearest || (down ? nearest <= value : nearest >= value)) return nearest;
  return std::nextafter(nearest, down ? -INFINITY : INFINITY);
}

/// A denormal number becomes a zero of its sign, as under the modifier FTZ.
inline float flushed(float value) {
  const auto bits = std::bit_cast<u32>(value);
  return std::bit_cast<float>((bits & 0x7f800000) == 0 ? bits & 0x80000000 : bits);
}

inline double rounded_whole(double value, u32 rounding) {
  if (rounding == toward_zero) return std::trunc(value);
  if (rounding == to_nearest) return std::nearbyint(value);
  return rounding == downward ? std::floor(value) : std::ceil(value);
}

template <class Real>
u32 satisfies(Real a, Real b, u32 relation) {
  return (u32{a < b} & relation) | (u32{a == b} & relation >> 1) | (u32{a > b} & relation >> 2) |
         (u32{std::isunordered(a, b)} & relation >> 3);
}

/// From the low 16 bits, as a half or a bfloat16.
inline float from_half(u32 bits, bool bf16) {
  if (bf16) return std::bit_cast<float>(bits << 16);
  const u32 magnitude = (bits & 0x7fff) << 13, sign = (bits & 0x8000) << 16;
  if ((bits & 0x7c00) == 0x7c00) return std::bit_cast<float>(sign | magnitude | 0x7f800000);
  return std::bit_cast<float>(sign | magnitude) * 0x1p112F;
}

/// Rounds to the nearest.
inline u32 to_half(float value, bool bf16) {
  const auto without_low_bits = [](u32 bits, int count) {
    return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
  };
  if (std::isnan(value)) return 0x7fff;
  if (bf16) return without_low_bits(std::bit_cast<u32>(value), 16);
  const u32 magnitude = without_low_bits(std::bit_cast<u32>(std::abs(value) * 0x1p-112F), 13);
  return (std::bit_cast<u32>(value) >> 16 & 0x8000) | (magnitude < 0x7c00 ? magnitude : 0x7c00);
}

}  // namespace roofcast::sass
