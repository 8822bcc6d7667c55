#include "roofcast/sass/run/motion.hpp"

#include <algorithm>
#include <cmath>

namespace roofcast::sass {
namespace {

constexpr std::size_t max_sightings = 12;

struct Move {
  i64 distance = 0;  ///< It is measured along the axis.
  i64 bytes = 0;
};

/// Finds a stride near `bytes` that keeps the alignment that all the moves have.
i64 aligned_stride(double bytes, std::span<const Move> moves, int width_bytes) {
  i64 bits = line_bytes;
  for (const Move& move : moves) bits |= move.bytes;
  i64 unit = bits & -bits;
  if (std::abs(bytes) < 4.0 * static_cast<double>(unit)) unit = std::min<i64>(unit, width_bytes);
  return std::llround(bytes / static_cast<double>(unit)) * unit;
}

/// Estimates the region that the sightings were drawn from: a little more than they span, the more so the fewer the
/// draws.
Extent region_around(std::span<const Sighting> sightings, const World& world, bool threads_differ, bool random) {
  const TracedAccess& first = *sightings[0].access;
  Extent all = extent_of(first, world.patterns);
  double draws = 0;
  for (const Sighting& sighting : sightings) {
    const Extent own = extent_of(*sighting.access, world.patterns);
    all = {std::min(all.begin, own.begin), std::max(all.end, own.end)};
    draws += threads_differ ? sighting.access->threads : 1;
  }
  if (!random) return all;
  const i64 margin = static_cast<i64>(static_cast<double>(all.bytes()) / std::max(draws - 1, 1.0)) & -i64{sector_bytes};
  const i64 size = world.memory.buffers()[first.buffer].buffer.bytes;
  if (size >= all.end && 2 * (all.bytes() + 2 * margin) > size && draws < 2 * max_sightings) return {0, size};
  return {std::max(all.begin - margin, std::min<i64>(all.begin, 0)),
          size >= all.end ? std::min(all.end + margin, size) : all.end + margin};
}

}  // namespace

Extent extent_of(const TracedAccess& access, const Patterns& patterns) {
  if (access.scatter.bytes() > 0) return access.scatter;
  const Patterns::Entry& pattern = patterns[access.first.pattern];
  return {access.first.base_bytes + pattern.lowest, access.first.base_bytes + pattern.highest + access.width_bytes};
}

Motion fit_motion(std::span<const Sighting> sightings, const World& world, int axis) {
  std::array<Move, max_sightings> found{};
  std::size_t count = 0;
  i64 disorder = 0, extent = 0;
  Taint from = 0;
  const std::size_t chosen = std::min(sightings.size(), max_sightings);
  for (std::size_t i = 1; i < chosen; ++i) {
    const Sighting& sighting = sightings[i * (sightings.size() - 1) / (chosen - 1)];
    const auto shift = world.patterns.shift(sightings[0].access->first, sighting.access->first);
    from |= sighting.access->taint;
    if (!shift) continue;
    found[count++] = {sighting.position - sightings[0].position, shift->bytes};
    disorder = std::max(disorder, shift->disorder);
    extent = std::max(extent, extent_of(*sighting.access, world.patterns).bytes());
  }
  const std::span<const Move> moves(found.data(), count);
  const bool on_data = (from & taint::any_source) != 0 && (from & taint::non_affine_along(axis)) != 0;
  const bool random = on_data && (from & world.memory.random_sources()) != 0;
  if (moves.empty() && !(random && sightings[0].access->cached())) return {};

  const double trend =
      moves.empty() ? 0 : static_cast<double>(moves.back().bytes) / static_cast<double>(moves.back().distance);
  double below = 0, above = 0;
  for (const Move& move : moves) {
    const double miss = static_cast<double>(move.bytes) - trend * static_cast<double>(move.distance);
    below = std::min(below, miss);
    above = std::max(above, miss);
  }
  const double wobble = above - below;
  const bool fits = disorder == 0 && wobble < 0.5 && trend == std::floor(trend);
  if (fits && (!random || moves.size() > 1 || (trend == 0 && !moves.empty()))) return {static_cast<i64>(trend)};
  const TracedAccess& first = *sightings[0].access;
  if (!first.cached()) return {0, false};

  const bool threads_differ = 4 * disorder > extent;
  const double noise = wobble + static_cast<double>(threads_differ ? extent : 0);
  const double drift = moves.empty() ? 0 : std::abs(static_cast<double>(moves.back().bytes));
  const bool drifts = drift > (random ? 8 : 2) * noise && (!random || moves.size() > 2);
  if (drifts || (!moves.empty() && !threads_differ && !random && 4 * wobble <= static_cast<double>(extent))) {
    return {aligned_stride(trend, moves, first.width_bytes),
            false,
            {},
            threads_differ && on_data,
            disorder == 0 && !random};
  }
  return {0, false, region_around(sightings, world, threads_differ, random || threads_differ), false, !threads_differ};
}

}  // namespace roofcast::sass
