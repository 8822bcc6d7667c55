#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "roofcast/base/geometry.hpp"
#include "roofcast/sass/decode/effect.hpp"

namespace roofcast::sass {

inline constexpr int max_warps = max_block_threads / warp_size;
inline constexpr u32 all_lanes = ~u32{0};

template <class Visit>
void for_each_bit(u32 bits, const Visit& visit) {
  for (; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

/// A mask is a set of a block's threads.
struct Mask {
  u32 warps = 0;  ///< These warps have at least one lane.
  std::array<u32, max_warps> lanes{};

  bool operator==(const Mask&) const = default;
  [[nodiscard]] bool any() const { return warps != 0; }

  [[nodiscard]] int count() const {
    int threads = 0;
    for_each_bit(warps,
                 [&](int warp) { threads += lanes[warp] == all_lanes ? warp_size : std::popcount(lanes[warp]); });
    return threads;
  }

  /// The mask must not be empty.
  [[nodiscard]] int first() const {
    const int warp = std::countr_zero(warps);
    return warp * warp_size + std::countr_zero(lanes[warp]);
  }

  [[nodiscard]] int last() const {
    const int warp = std::bit_width(warps) - 1;
    return warp * warp_size + std::bit_width(lanes[warp]) - 1;
  }

  [[nodiscard]] bool has(int thread) const { return (lanes[thread / warp_size] >> thread % warp_size & 1) != 0; }

  static Mask of_first(int threads) {
    Mask mask;
    for (int warp = 0; warp * warp_size < threads; ++warp)
      mask.set_warp(warp, all_lanes >> std::max((warp + 1) * warp_size - threads, 0));
    return mask;
  }

  [[nodiscard]] Mask without(const Mask& other) const {
    Mask rest = *this;
    rest.remove(other);
    return rest;
  }

  [[nodiscard]] Mask within(const Mask& other) const { return without(without(other)); }

  void set_warp(int warp, u32 bits) {
    lanes[warp] = bits;
    warps = (warps & ~(1U << warp)) | u32{bits != 0} << warp;
  }

  void add(int thread) { set_warp(thread / warp_size, lanes[thread / warp_size] | 1U << thread % warp_size); }

  void add(const Mask& other) {
    for_each_bit(other.warps, [&](int warp) { lanes[warp] |= other.lanes[warp]; });
    warps |= other.warps;
  }

  void remove(const Mask& other) {
    for_each_bit(other.warps, [&](int warp) { set_warp(warp, lanes[warp] & ~other.lanes[warp]); });
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for_each_bit(warps, [&](int warp) {
      if (lanes[warp] != all_lanes) {
        for_each_bit(lanes[warp], [&](int lane) { visit(warp * warp_size + lane); });
        return;
      }
      for (int lane = 0; lane < warp_size; ++lane) visit(warp * warp_size + lane);
    });
  }
};

}  // namespace roofcast::sass
