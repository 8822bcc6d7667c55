#pragma once

#include <array>

#include "roofcast/model/replay.hpp"

namespace roofcast::replay {

/// Holds the loads that a warp has sent and not yet waited for. It waits for the slowest of them.
class LoadsInFlight {
 public:
  static constexpr int uncommitted = token_count;  ///< Asynchronous copies that have no token yet use this one.

  LoadsInFlight(const Device& device, const ShapeConstants& shape, Queues queueing)
      : idle_(device.latency_cycles), shape_(shape), queueing_(queueing) {}

  void send(const Operation& operation, const BlockTraffic& traffic);
  void retire(int token);

  /// Returns the time until the last of them is back, for the slowest of so many warps.
  [[nodiscard]] PathTime latency(double hit_cycles, double warps) const;

 private:
  struct Expected {
    double l1_misses = 0;
    double l2_misses = 0;
    double lines = 0;

    void add(const Expected& other, double times);
  };

  const Latencies& idle_;
  const ShapeConstants& shape_;
  Queues queueing_;
  Expected all_;
  std::array<Expected, token_count + 1> by_token_{};
};

}  // namespace roofcast::replay
