// The schedule puts the host and the card on one clock. It knows nothing of kernels: it is a quick function of the
// turns and of what each demands, so it can run again on a changed copy of either.
#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <span>
#include <vector>

#include "roofcast/job/recording.hpp"
#include "roofcast/job/timing/engine.hpp"

namespace roofcast::timing {

enum class EngineKind : std::uint8_t { sms, to_device, to_host };

/// This is what a turn asks of the card. A wait asks for nothing.
struct Demand {
  double seconds = 0;      ///< It holds its engine for so long when it runs alone.
  double gap_seconds = 0;  ///< Its stream then pauses for so long, while other streams may use the engine.
  EngineKind engine = EngineKind::sms;
  Shares shares = whole_engine;
};

struct TurnTime {
  double issued_seconds = 0;  ///< The host has done its own work and its calls before this turn.
  double host_seconds = 0;    ///< The host goes on, which is later if it had to wait.
  Interval work{};            ///< It is empty for a wait.
  double end_seconds = 0;     ///< The gap after the work has passed too.
  double waited_seconds = 0;  ///< The host has waited so long in all turns up to this one.
};

/// A host of this speed takes no time, and learns at once that the card has ended.
inline constexpr double free_host = std::numeric_limits<double>::infinity();

/// Gives turns their times, one after another. A turn never changes the time of an earlier one.
class Schedule {
 public:
  /// The speed is a multiple of that of the host on which the turns were recorded.
  explicit Schedule(double host_speed = 1) : host_speed_(host_speed) {}

  const TurnTime& add(const Turn& turn, const Demand& demand);

  [[nodiscard]] const std::deque<TurnTime>& times() const { return times_; }

 private:
  struct Stream {
    double work_end_seconds = 0;
    double end_seconds = 0;
    std::deque<double> queued_ends_seconds;
  };

  void make_room_in(Stream& stream);

  double host_speed_;
  double host_seconds_ = 0;
  double waited_seconds_ = 0;
  std::map<std::int32_t, Stream> streams_;
  std::array<Engine, 3> engines_;
  std::deque<TurnTime> times_;
};

/// Returns the time in which the host or the card is at work on turns that count.
double elapsed_seconds(std::span<const Turn> order, const std::deque<TurnTime>& times);

/// These run the clock. There is one demand for each turn.
double elapsed_seconds(std::span<const Turn> order, std::span<const Demand> demands, double host_speed = 1);
/// The host is free, and turns that do not count take no time, so the result is the same in every run.
double busy_seconds(std::span<const Turn> order, std::span<const Demand> demands);

}  // namespace roofcast::timing
