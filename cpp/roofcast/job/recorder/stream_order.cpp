#include "roofcast/job/recorder/stream_order.hpp"

#include <cmath>
#include <utility>

namespace roofcast::recorder {

std::int32_t StreamOrder::last_of(int stream) const {
  const auto found = last_turns_.find(stream);
  return found == last_turns_.end() ? Turn::none : found->second;
}

std::int32_t StreamOrder::append(int stream, std::int32_t step, std::int32_t after) {
  // A recording keeps whole nanoseconds, and must give the same report as the run.
  const auto take = [](double& seconds) {
    return static_cast<float>(std::round(std::exchange(seconds, 0) * 1e9) / 1e9);
  };
  order_.push_back({step, after, stream, counting_ ? 1 : 0, {take(own_seconds_), take(call_seconds_)}});
  return last_turns_[stream] = static_cast<std::int32_t>(order_.size()) - 1;
}

void StreamOrder::catch_up(int stream, int other) {
  const std::int32_t last = last_of(other);
  std::int32_t& awaited = awaited_.try_emplace({stream, other}, Turn::none).first->second;
  if (stream != other && std::exchange(awaited, last) != last) append(stream, Turn::none, last);
}

void StreamOrder::add(const messages::Queue& queue, std::int32_t step) {
  if (queue.blocking) {
    catch_up(queue.stream, messages::default_stream);
    blocking_.insert(queue.stream);
  } else if (queue.stream == messages::default_stream) {
    for (const int other : std::exchange(blocking_, {})) catch_up(queue.stream, other);
  }
  append(queue.stream, step, Turn::none);
  order_.back().from_graph = queue.from_graph;
  order_.back().dependent = queue.dependent;
}

void StreamOrder::spend(const HostTime& time) {
  own_seconds_ += time.own_seconds;
  call_seconds_ += time.call_seconds;
}

void StreamOrder::settle() {
  if (own_seconds_ + call_seconds_ > 0) append(Turn::host, Turn::none, Turn::none);
}

void StreamOrder::mark(const messages::Queue& queue, int event) {
  add(queue, Turn::none);
  events_[event] = last_of(queue.stream);
}

void StreamOrder::wait(const messages::Queue& queue, const messages::Wait& wait) {
  if (wait.event >= 0) {
    append(queue.stream, Turn::none, turn_of(wait.event));
  } else if (wait.stream >= 0) {
    catch_up(queue.stream, wait.stream);
    if (wait.stream != messages::default_stream) return;
    for (const int other : blocking_) catch_up(queue.stream, other);
  } else {
    for (const auto& [other, last] : last_turns_) catch_up(queue.stream, other);
  }
}

void StreamOrder::set_profiler(bool on) {
  settle();
  if (on && !std::exchange(profiled_, true)) {
    for (Turn& turn : order_) turn.times = 0;
  }
  counting_ = on || !profiled_;
}

}  // namespace roofcast::recorder
