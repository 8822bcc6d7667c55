#pragma once

#include <cstdint>

namespace roofcast {

// These are the same on every architecture from Volta on (CUDA C++ Programming Guide, "Compute Capabilities").
inline constexpr int warp_size = 32;
inline constexpr int sector_bytes = 32;
inline constexpr int line_bytes = 128;
inline constexpr int bank_count = 32;
inline constexpr int bank_bytes = 4;
inline constexpr int max_block_threads = 1024;
inline constexpr std::int64_t constant_bank_bytes = 64 << 10;

struct Dim3 {
  std::int64_t x = 1;
  std::int64_t y = 1;
  std::int64_t z = 1;

  [[nodiscard]] constexpr std::int64_t count() const { return x * y * z; }
  bool operator==(const Dim3&) const = default;
};

/// The divisor must be positive, and the value must not be negative.
constexpr std::int64_t ceil_div(std::int64_t value, std::int64_t divisor) { return (value + divisor - 1) / divisor; }
constexpr std::int64_t round_up(std::int64_t value, std::int64_t unit) { return ceil_div(value, unit) * unit; }

}  // namespace roofcast
