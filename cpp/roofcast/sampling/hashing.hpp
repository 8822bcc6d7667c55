#pragma once

#include <cstdint>

namespace roofcast::sampling {

/// Scrambles two words into one, by Fibonacci hashing with the high bits folded back in. It draws every sample and all
/// random contents, so a change to it changes predictions. Keys and checksums use base/hash.hpp.
constexpr std::uint64_t mixed(std::uint64_t a, std::uint64_t b) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  std::uint64_t bits = (a + 1) * golden_ratio;
  bits = ((bits ^ bits >> 32) + b) * golden_ratio;
  bits = (bits ^ bits >> 29) * golden_ratio;
  return bits ^ bits >> 32;
}

/// Returns a number in [0, 1) that looks random, and is always the same for the same words.
constexpr double chance(std::uint64_t a, std::uint64_t b) {
  return static_cast<double>(static_cast<std::int64_t>(mixed(a, b) >> 11)) * 0x1p-53;
}

}  // namespace roofcast::sampling
