#include "roofcast/model/l2_history.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <utility>

#include "roofcast/base/format.hpp"
#include "roofcast/traffic/caches.hpp"
#include "roofcast/traffic/footprint_sum.hpp"

namespace roofcast {
namespace {

constexpr std::size_t most_uses = 512;
constexpr double remembered_capacities = 1.5;  // At a longer distance nothing hits.
constexpr double rounding_steps = 8;
constexpr double least_write_back_bytes = 1 << 18;

Caches l2_alone(const L2Cache& l2) { return {.l2_bytes = l2.bytes, .l2_partitions = l2.partitions}; }

/// Both steps go through a buffer in the same order. Between the two uses of a line lie the rest of the earlier step,
/// the steps in between, and the start of the later one.
double hit_rate_between(double earlier_bytes, double between_bytes, double later_bytes, const Caches& caches) {
  constexpr std::array positions{0.125, 0.375, 0.625, 0.875};
  double sum = 0;
  for (const double position : positions)
    sum += caches.l2_hit_rate((1 - position) * earlier_bytes + between_bytes + position * later_bytes);
  return sum / positions.size();
}

double rounded_to(double value, double step) { return std::round(value / step) * step; }

}  // namespace

double L2History::Use::overlap_bytes(const Use& other) const {
  return std::max(0.0, std::min(end, other.end) - std::max(begin, other.begin));
}

/// Where the later use lies in the middle, the range stays and only thins out.
void L2History::Use::give_up(const Use& later) {
  const double overlap = overlap_bytes(later);
  assert(step < later.step);
  if (overlap <= 0) return;
  room_bytes *= 1 - overlap / bytes();
  dirty_bytes *= 1 - overlap / bytes();
  if (later.begin <= begin) {
    begin += overlap;
  } else if (later.end >= end) {
    end -= overlap;
  }
}

/// A dirty line that the step finds stays dirty. One that it misses has been written back.
void L2History::find(std::vector<Use>& own, L2Contents& found) const {
  const Caches caches = l2_alone(l2_);
  double between_bytes = 0;
  double later_bytes = 0;
  for (const Use& use : own) later_bytes += use.room_bytes;
  for (auto first = uses_.begin(); first != uses_.end();) {
    const auto last = std::find_if(first, uses_.end(), [&](const Use& use) { return use.step != first->step; });
    double earlier_bytes = 0;
    double shared_bytes = 0;
    for (auto use = first; use != last; ++use) earlier_bytes += use->room_bytes;
    for (auto use = first; use != last; ++use) {
      for (std::size_t index = 0; index < own.size(); ++index) {
        const double overlap = use->overlap_bytes(own[index]);
        if (overlap <= 0) continue;
        const double hit_rate = hit_rate_between(earlier_bytes, between_bytes, later_bytes, caches);
        const double dirty_bytes = use->dirty_bytes * overlap / use->bytes();
        found.found_shares[index] += hit_rate * overlap / own[index].bytes();
        found.write_back_bytes += (1 - hit_rate) * dirty_bytes;
        own[index].dirty_bytes = std::min(own[index].bytes(), own[index].dirty_bytes + hit_rate * dirty_bytes);
        shared_bytes += use->room_bytes * overlap / use->bytes();
      }
    }
    between_bytes += earlier_bytes;
    later_bytes = std::max(0.0, later_bytes - shared_bytes);
    first = last;
  }
}

/// Returns the dirty bytes of the steps before this one that no longer fit.
double L2History::evict(std::uint64_t step) {
  double room_left_bytes = l2_.bytes;
  double dirty_left_bytes = ShapeConstants{}.l2_dirty_share * l2_.bytes;
  double written_bytes = 0;
  std::size_t remembered = 0;
  for (auto first = uses_.begin(); first != uses_.end();) {
    // A step goes through its arrays side by side, so they leave L2 together.
    const auto last = std::find_if(first, uses_.end(), [&](const Use& use) { return use.step != first->step; });
    double step_bytes = 0;
    for (auto use = first; use != last; ++use) step_bytes += use->room_bytes;
    const double inside = std::clamp(room_left_bytes / std::max(1.0, step_bytes), 0.0, 1.0);
    if (l2_.bytes - room_left_bytes < remembered_capacities * l2_.bytes) remembered = last - uses_.begin();
    for (; first != last; ++first) {
      const double kept_bytes = first->step == step
                                    ? first->dirty_bytes
                                    : std::min({first->dirty_bytes, inside * first->bytes(), dirty_left_bytes});
      written_bytes += std::exchange(first->dirty_bytes, kept_bytes) - kept_bytes;
      dirty_left_bytes = std::max(0.0, dirty_left_bytes - kept_bytes);
    }
    room_left_bytes -= step_bytes;
  }
  uses_.resize(std::min(remembered, most_uses));
  return written_bytes;
}

L2Contents L2History::pass(std::span<const Footprint> footprints, std::span<const std::uint64_t> addresses) {
  if (footprints.size() != addresses.size())
    fail("{} footprints need as many addresses, not {}", footprints.size(), addresses.size());
  const Footprint total = total_of(footprints);
  const double dirty_share = l2_alone(l2_).dirty_share_left(total.written_bytes, total.room_bytes);
  std::vector<Use> own;
  own.reserve(footprints.size());
  for (std::size_t index = 0; index < footprints.size(); ++index) {
    const Footprint& footprint = footprints[index];
    const auto begin = static_cast<double>(addresses[index]);
    own.push_back(
        {steps_, begin, begin + footprint.bytes, footprint.room_bytes, dirty_share * footprint.written_bytes});
  }
  L2Contents found{std::vector<double>(own.size())};
  find(own, found);

  const auto is_empty = [](const Use& use) { return use.bytes() < 1; };
  std::erase_if(own, is_empty);
  for (Use& earlier : uses_) {
    for (const Use& later : own) earlier.give_up(later);
  }
  std::erase_if(uses_, is_empty);
  uses_.insert(uses_.begin(), own.begin(), own.end());
  found.write_back_bytes += evict(steps_++);

  for (double& share : found.found_shares) share = rounded_to(std::min(1.0, share), 1 / rounding_steps);
  found.write_back_bytes =
      rounded_to(found.write_back_bytes, std::max(least_write_back_bytes, total.bytes / rounding_steps));
  return found;
}

Footprint footprint_of(const Device& device, double bytes, double written_bytes) {
  return {bytes, written_bytes, bytes * l2_alone(device.l2).l2_copies(1)};
}

}  // namespace roofcast
