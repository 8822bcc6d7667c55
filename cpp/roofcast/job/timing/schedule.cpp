#include "roofcast/job/timing/schedule.hpp"

#include <algorithm>
#include <cassert>

#include "roofcast/job/host_costs.hpp"

namespace roofcast::timing {
namespace {

/// Adds up spans, and counts once what several of them cover.
class Cover {
 public:
  void add(double start_seconds, double end_seconds) {
    if (end_seconds <= start_seconds) return;
    if (spans_.empty() || start_seconds < spans_.back().start_seconds || start_seconds > spans_.back().end_seconds)
      spans_.push_back({start_seconds, end_seconds});
    spans_.back().end_seconds = std::max(spans_.back().end_seconds, end_seconds);
  }

  double seconds() {
    std::ranges::sort(spans_, {}, &Interval::start_seconds);
    double sum = 0, reached = 0;
    for (const auto& [start, end] : spans_) {
      sum += std::max(0.0, end - std::max(start, reached));
      reached = std::max(reached, end);
    }
    return sum;
  }

 private:
  std::vector<Interval> spans_;
};

}  // namespace

void Schedule::make_room_in(Stream& stream) {
  std::deque<double>& ends = stream.queued_ends_seconds;
  if (ends.size() >= host_costs::queue_depth) host_seconds_ = std::max(host_seconds_, ends.front());
  while (!ends.empty() && ends.front() <= host_seconds_) ends.pop_front();
}

const TurnTime& Schedule::add(const Turn& turn, const Demand& demand) {
  assert(turn.after < std::ssize(times_) && "a turn waits only for an earlier one");
  assert(turn.host_time.seconds() >= 0 && demand.seconds >= 0 && host_speed_ > 0);
  TurnTime time{.issued_seconds = host_seconds_ += turn.host_time.seconds() / host_speed_};
  Stream& stream = streams_[turn.stream];
  const bool works = demand.seconds > 0, queued = works && !turn.from_graph;
  if (queued) make_room_in(stream);

  const double awaited_seconds = turn.after == Turn::none ? 0 : times_[turn.after].end_seconds;
  const double ready_seconds =
      std::max({host_seconds_, awaited_seconds, turn.dependent ? stream.work_end_seconds : stream.end_seconds});
  time.work = {ready_seconds, ready_seconds};
  if (works) {
    Engine& engine = engines_[static_cast<std::size_t>(demand.engine)];
    engine.forget_before(host_seconds_);
    time.work = engine.run(ready_seconds, demand.seconds, demand.shares);
  }
  time.end_seconds = std::max(stream.end_seconds, time.work.end_seconds + demand.gap_seconds);
  stream.work_end_seconds = time.work.end_seconds, stream.end_seconds = time.end_seconds;
  if (queued) stream.queued_ends_seconds.push_back(time.end_seconds);

  if (turn.stream == Turn::host) {
    const bool learns_late = turn.after != Turn::none && host_speed_ != free_host;
    host_seconds_ = std::max(time.end_seconds, learns_late ? awaited_seconds + host_costs::round_trip_seconds : 0);
  }
  time.host_seconds = host_seconds_;
  time.waited_seconds = waited_seconds_ += time.host_seconds - time.issued_seconds;
  assert(time.issued_seconds <= time.host_seconds && "the host's clock never runs backwards");
  assert(time.issued_seconds <= time.work.start_seconds && "no work starts before the host has asked for it");
  assert(awaited_seconds <= time.work.start_seconds && time.work.end_seconds <= time.end_seconds);
  return times_.emplace_back(time);
}

double elapsed_seconds(std::span<const Turn> order, const std::deque<TurnTime>& times) {
  assert(order.size() == times.size());
  Cover cover;
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (order[i].times == 0) continue;
    cover.add(i == 0 ? 0 : times[i - 1].host_seconds, times[i].host_seconds);
    if (order[i].step != Turn::none) cover.add(times[i].work.start_seconds, times[i].end_seconds);
  }
  return cover.seconds();
}

double elapsed_seconds(std::span<const Turn> order, std::span<const Demand> demands, double host_speed) {
  assert(order.size() == demands.size());
  Schedule schedule(host_speed);
  for (std::size_t i = 0; i < order.size(); ++i) schedule.add(order[i], demands[i]);
  return elapsed_seconds(order, schedule.times());
}

double busy_seconds(std::span<const Turn> order, std::span<const Demand> demands) {
  assert(order.size() == demands.size());
  Schedule schedule(free_host);
  for (std::size_t i = 0; i < order.size(); ++i) schedule.add(order[i], order[i].times > 0 ? demands[i] : Demand{});
  return elapsed_seconds(order, schedule.times());
}

}  // namespace roofcast::timing
