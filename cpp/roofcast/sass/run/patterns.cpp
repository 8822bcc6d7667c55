#include "roofcast/sass/run/patterns.hpp"

#include <algorithm>

namespace roofcast::sass {

Patterns::Patterns(int threads) { entries_.push_back({Pattern(threads, inactive_lane)}); }

Placement Patterns::intern(Pattern& offsets, const Mask& mask) {
  if (!mask.any()) return {idle, 0};
  const std::size_t threads = entries_[idle].offsets.size();
  const i64 base = offsets[mask.first()];
  u64 hash = 0;
  for (std::size_t warp = 0; warp * warp_size < threads; ++warp) {
    i64* lanes = offsets.data() + warp * warp_size;
    u64 sum = mask.lanes[warp];
    for (int lane = 0; lane < warp_size; ++lane) lanes[lane] = static_cast<i64>(static_cast<u64>(lanes[lane]) - base);
    for_each_bit(~mask.lanes[warp], [&](int lane) { lanes[lane] = inactive_lane; });
    for (int lane = 0; lane < warp_size; ++lane) sum += lanes[lane];
    hash = (hash ^ sum) * 0x100000001b3 + lanes[1];
  }
  for (auto [entry, end] = by_hash_.equal_range(hash); entry != end; ++entry) {
    const Pattern& known = entries_[entry->second].offsets;
    if (std::equal(known.begin(), known.end(), offsets.begin())) return {entry->second, base};
  }
  Entry entry{{offsets.begin(), offsets.begin() + static_cast<std::ptrdiff_t>(threads)}, mask.warps, mask.count()};
  mask.for_each([&](int thread) {
    entry.lowest = std::min(entry.lowest, offsets[thread]);
    entry.highest = std::max(entry.highest, offsets[thread]);
  });
  entries_.push_back(std::move(entry));
  const auto index = static_cast<int>(entries_.size()) - 1;
  by_hash_.emplace(hash, index);
  return {index, base};
}

std::optional<Patterns::Shift> Patterns::shift(const Placement& from, const Placement& to) const {
  if ((entries_[from.pattern].warps & entries_[to.pattern].warps) == 0) return std::nullopt;
  if (from.pattern == to.pattern) return Shift{to.base_bytes - from.base_bytes};
  const auto [known, added] =
      shifts_.try_emplace(u64{static_cast<u32>(from.pattern)} << 32 | static_cast<u32>(to.pattern));
  if (added) known->second = shift_between(entries_[from.pattern].offsets, entries_[to.pattern].offsets);
  if (!known->second) return std::nullopt;
  return Shift{to.base_bytes - from.base_bytes + known->second->bytes, known->second->disorder};
}

std::optional<Patterns::Shift> Patterns::shift_between(const Pattern& before, const Pattern& after) {
  std::array<i64, max_block_threads> moves;  // Only the first `count` are filled.
  std::size_t count = 0;
  i64 least = std::numeric_limits<i64>::max(), most = std::numeric_limits<i64>::min();
  for (std::size_t thread = 0; thread < before.size(); ++thread) {
    if (before[thread] == inactive_lane || after[thread] == inactive_lane) continue;
    const i64 move = moves[count++] = after[thread] - before[thread];
    least = std::min(least, move);
    most = std::max(most, move);
  }
  if (count == 0) return std::nullopt;
  return Shift{moves[count / 2], most - least};
}

}  // namespace roofcast::sass
