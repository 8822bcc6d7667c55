#include "roofcast/sass/run/tally.hpp"

#include <utility>

#include "roofcast/sass/run/hashing.hpp"

namespace roofcast::sass {
namespace {

/// Adds `bit` for each point that has a lane in the mask.
void mark_points(const Mask& mask, int width, std::uint8_t bit, std::span<std::uint8_t> points) {
  for_each_bit(mask.warps, [&](int warp) {
    for (u32 rest = mask.lanes[warp]; rest != 0;) {
      const int lane = warp * warp_size + std::countr_zero(rest), point = width == 1 ? lane : lane / width;
      points[point] |= bit;
      const int next = (point + 1) * width - warp * warp_size;
      rest = next >= warp_size ? 0 : rest & all_lanes << next;
    }
  });
}

}  // namespace

void Tally::clear() {
  work.fill(0);
  entries_.clear();
  doubted_ = {};
  joint_comparisons_ = 0;
  turned_ = false;
}

void Tally::note_decision(int id, Taint from, const Mask& mask, const Mask& holds) {
  branching_loops_ |= from & taint::non_affine(taint::any_loop);
  if ((from & taint::any_block) == 0) return;
  if ((from & joint_comparisons_) != 0 || taint::is_non_affine_along(from, taint::any_loop)) {
    turning_loops_ |= from & taint::any_loop;
    turned_ |= turning_loops_ != 0;
  }
  note_comparison(id, from & ~taint::any_comparison, mask, holds, {}, false);
}

void Tally::note_comparison(int id, Taint from, const Mask& mask, const Mask& holds, const Mask& below, bool equality) {
  if ((from & taint::any_loop) != 0) joint_comparisons_ |= from & taint::any_comparison;
  Entry& entry = entries_[id];
  entry.taint |= from;
  if (forced.id < 0) met[id].add(from, mask, holds);
  entry.equality |= equality;
  const Mask fails = mask.without(holds);
  entry.lanes[0].add(fails.without(below));
  entry.lanes[1].add(holds.without(below));
  if (!below.any()) return;
  entry.lanes[2].add(fails.within(below));
  entry.lanes[3].add(holds.within(below));
}

void Tally::set_threads(std::span<const int> threads) {
  width_ = static_cast<int>(threads.size());
  for (int lane = 0, warp = -1; lane < max_block_threads; ++lane) {
    const int place = lane % width_;
    warp += place == 0 || threads[place] / warp_size != threads[place - 1] / warp_size ? 1 : 0;
    warp_of_[lane] = warp;
  }
  warps_ = warp_of_[width_ - 1] + 1;
}

void Tally::add_work(const Mask& mask, float instructions) {
  int last = -1;
  mask.for_each([&](int lane) {
    if (std::exchange(last, warp_of_[lane]) != warp_of_[lane]) work[last] += instructions;
  });
}

void Tally::add_skipped(const Mask& mask, const std::vector<i64>& iterations, const Work& before) {
  int warp = 0;
  i64 most = 0;
  const auto close = [&] {
    work[warp] += static_cast<float>(std::exchange(most, 0)) * (work[warp] - before[warp]) / 2;
  };
  mask.for_each([&](int lane) {
    if (warp_of_[lane] != warp) close();
    warp = warp_of_[lane];
    most = std::max(most, iterations[lane]);
  });
  close();
}

bool Tally::is_unsure(Taint from, const Blind& blind) {
  return (from & taint::stale) != 0 || blind.exchanges ||
         (blind.other_threads && (from & taint::thread) != 0 && taint::is_non_affine_along(from, taint::any_block));
}

bool Tally::read(const Blind& blind, std::span<sampling::Reading> readings) {
  std::array<std::uint8_t, max_block_threads> outcomes{};
  const std::span<std::uint8_t> points(outcomes.data(), readings.size());
  mark_points(doubted_, width_, 1, points);
  for (std::size_t point = 0; point < points.size(); ++point) {
    readings[point] = {.key = points[point], .telling = points[point] == 0, .unsure = points[point] != 0};
    for (int warp = 0; warp < warps_; ++warp) readings[point].work += work[point * warps_ + warp];
  }
  bool may_miss = doubted_.any();
  estimated |= may_miss;
  for (const auto& [id, entry] : entries_) {
    const bool random = (entry.taint & blind.random_sources) != 0;
    const bool non_affine = taint::is_non_affine_along(entry.taint, taint::any_block);
    const bool by_thread = blind.other_threads && (entry.taint & taint::thread) != 0;
    const bool unsure = is_unsure(entry.taint, blind);
    std::fill(points.begin(), points.end(), 0);
    for (std::size_t i = 0; i < entry.lanes.size(); ++i) mark_points(entry.lanes[i], width_, 1U << i, points);
    for (std::size_t point = 0; point < points.size(); ++point) {
      if (points[point] == 0) continue;
      sampling::Reading& reading = readings[point];
      const bool divided = !std::has_single_bit(points[point]);
      reading.telling &= !random && !unsure && !divided;
      if (random) continue;
      // Between two threads on either side of an equality there may be one that meets it.
      may_miss |= unsure || (divided && by_thread && entry.equality);
      reading.unsure |= unsure || (divided && by_thread);
      if (divided && by_thread) dividing.insert(id);
      const u64 hash = mixed(id, points[point]);
      reading.key += hash;
      reading.sides += non_affine ? 0 : hash;
      // Corners cannot tell where among threads or iterations the conditions that divide them meet.
      reading.linear &= !non_affine && !(divided && (thorough || (turned_ && (entry.taint & taint::any_loop) != 0)));
    }
  }
  return may_miss;
}

}  // namespace roofcast::sass
