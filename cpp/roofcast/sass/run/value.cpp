#include "roofcast/sass/run/value.hpp"

#include <algorithm>

#include "roofcast/sass/decode/vectorised.hpp"

namespace roofcast::sass {
namespace {

u32 lanes_unlike(const u32* words, u32 word) {
  u32 bits = 0;
  for (int lane = 0; lane < warp_size; ++lane) bits |= lane_bits[lane] & (0 - u32{words[lane] != word});
  return bits;
}

void blend_warp(u32* __restrict into, const u32* __restrict from, u32 lanes) {
  for (int lane = 0; lane < warp_size; ++lane) {
    into[lane] ^= (into[lane] ^ from[lane]) & (0 - u32{(lane_bits[lane] & lanes) != 0});
  }
}

}  // namespace

LaneArray* LanePool::take() {
  if (free_.empty()) {
    all_.push_back(std::make_unique<LaneArray>(LaneArray{this, 0, 0, std::vector<u32>(threads_)}));
    free_.reserve(all_.capacity());
    free_.push_back(all_.back().get());
  }
  LaneArray* array = free_.back();
  free_.pop_back();
  array->holders = 1;
  array->version = next_version();
  return array;
}

u32* Value::writable(LanePool& pool) {
  if (uniform() || array_->holders > 1) {
    Value copy(pool, taint);
    if (uniform()) {
      std::fill(copy.array_->words.begin(), copy.array_->words.end(), word_);
    } else {
      copy.array_->words = array_->words;
    }
    *this = std::move(copy);
  }
  array_->version = pool.next_version();
  return array_->words.data();
}

void Value::simplify(const Mask& mask) {
  if (uniform()) return;
  const u32* lanes = words();
  const u32 word = lanes[mask.first()];
  for (u32 rest = mask.warps; rest != 0;) {  // A difference is likeliest at the end, so this starts there.
    const std::size_t warp = std::bit_width(rest) - 1;
    if ((lanes_unlike(lanes + warp * warp_size, word) & mask.lanes[warp]) != 0) return;
    rest ^= 1U << warp;
  }
  *this = Value(word, taint);
}

void Value::blend(const Value& other, const Mask& mask, LanePool& pool) {
  if (identity() == other.identity()) return;
  std::array<u32, warp_size> repeated{};
  repeated.fill(other.word_);
  u32* into = writable(pool);
  for_each_bit(mask.warps, [&](std::size_t warp) {
    blend_warp(into + warp * warp_size, other.uniform() ? repeated.data() : other.words() + warp * warp_size,
               mask.lanes[warp]);
  });
}

Mask Value::where(bool wanted, const Mask& mask) const {
  if (uniform()) return (word_ != 0) == wanted ? mask : Mask{};
  Mask result;
  for_each_bit(mask.warps, [&](int warp) {
    const u32 set = lanes_unlike(words() + std::ptrdiff_t{warp} * warp_size, 0);
    result.set_warp(warp, mask.lanes[warp] & (wanted ? set : ~set));
  });
  return result;
}

}  // namespace roofcast::sass
