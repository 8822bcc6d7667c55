#include "roofcast/job/timing/engine.hpp"

#include <algorithm>
#include <cassert>

namespace roofcast::timing {
namespace {

/// This bounds the memory and the search when the host is far ahead. What lies before counts as full.
constexpr std::size_t most_uses = 16'384;
constexpr double least_speed = 1e-6;

/// Returns the share of its own speed at which work runs beside what is used already.
double speed_beside(const Shares& used, const Shares& wanted) {
  double speed = 1;
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (wanted[i] > 0) speed = std::min(speed, (1 - used[i]) / wanted[i]);
  }
  return speed < least_speed ? 0 : speed;
}

}  // namespace

Engine::Uses::iterator Engine::split_at(double seconds) {
  const auto holding = std::prev(uses_.upper_bound(seconds));
  return uses_.try_emplace(std::next(holding), seconds, holding->second);
}

Interval Engine::run(double ready_seconds, double seconds, const Shares& shares) {
  assert(seconds > 0 && std::ranges::all_of(shares, [](double share) { return share >= 0 && share <= 1; }));
  auto use = split_at(std::max(ready_seconds, uses_.begin()->first));
  while (speed_beside(use->second, shares) == 0) ++use;
  const double start_seconds = use->first;
  for (double left_seconds = seconds; left_seconds > 0; ++use) {
    const double speed = speed_beside(use->second, shares);
    if (speed == 0) continue;
    const auto next = std::next(use);
    const double end_seconds = use->first + left_seconds / speed;
    if (next == uses_.end() || end_seconds <= next->first) {
      if (end_seconds == use->first) break;  // The rest is lost in rounding.
      split_at(end_seconds);
      left_seconds = 0;
    } else {
      left_seconds -= speed * (next->first - use->first);
    }
    for (std::size_t i = 0; i < shares.size(); ++i) use->second[i] += speed * shares[i];
  }
  assert(use != uses_.end() && uses_.rbegin()->second == Shares{} && "the engine is free after its last work");
  const Interval span{start_seconds, use->first};
  while (uses_.size() > most_uses) uses_.erase(uses_.begin());
  return span;
}

void Engine::forget_before(double seconds) {
  while (uses_.size() > 1 && std::next(uses_.begin())->first <= seconds) uses_.erase(uses_.begin());
}

}  // namespace roofcast::timing
