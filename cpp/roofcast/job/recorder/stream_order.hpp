#pragma once

#include <map>
#include <set>

#include "roofcast/job/recorder/messages.hpp"
#include "roofcast/job/recording.hpp"

namespace roofcast::recorder {

/// Turns CUDA's rules for streams and events into turns that wait for each other.
class StreamOrder {
 public:
  explicit StreamOrder(std::vector<Turn>& order) : order_(order) {}

  void add(const messages::Queue& queue, std::int32_t step);
  void mark(const messages::Queue& queue, int event);
  void wait(const messages::Queue& queue, const messages::Wait& wait);

  /// The host has worked for so long before the next turn.
  void spend(const HostTime& time);
  /// Gives the time that no turn has yet to one of the host's own.
  void settle();

  /// Returns the turn at whose end the event happens.
  [[nodiscard]] std::int32_t turn_of(int event) const { return events_.at(event); }

  /// Once it has been started, only what lies within the profiler's range counts.
  void set_profiler(bool on);
  [[nodiscard]] bool profiled() const { return profiled_; }
  [[nodiscard]] bool counting() const { return counting_; }

 private:
  std::int32_t append(int stream, std::int32_t step, std::int32_t after);
  void catch_up(int stream, int other);
  [[nodiscard]] std::int32_t last_of(int stream) const;

  std::vector<Turn>& order_;
  std::map<int, std::int32_t> last_turns_;
  std::map<std::pair<int, int>, std::int32_t> awaited_;  ///< This is a stream's last turn that another waited for.
  std::set<int> blocking_;  ///< These have work that the default stream has yet to wait for.
  std::map<int, std::int32_t> events_;
  double own_seconds_ = 0, call_seconds_ = 0;  ///< No turn has these yet.
  bool profiled_ = false;
  bool counting_ = true;
};

}  // namespace roofcast::recorder
