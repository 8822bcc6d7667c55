#pragma once

#include <map>

#include "roofcast/device/device.hpp"
#include "roofcast/traffic/traffic.hpp"

namespace roofcast {

/// Returns the time from one compare-and-swap until the next can bring its answer back.
inline double swap_cycles(const Device& device, const ShapeConstants& shape) {
  return shape.swap_l2_trips * device.latency_cycles.l2;
}

/// Adds up what a block's atomics take at the busiest slice of L2, and at the busiest address.
class AtomicQueues {
 public:
  AtomicQueues(const Device& device, const ShapeConstants& shape) : device_(device), shape_(shape) {}

  void add(double executions, double lanes, const Access& access, const AccessCost& cost,
           const AccessTraffic& transfer);
  [[nodiscard]] double cycles() const;

 private:
  struct Queue {
    double slice_excess_cycles = 0;  ///< Only the cycles beyond an even share count.
    double address_cycles = 0;
  };

  const Device& device_;
  const ShapeConstants& shape_;
  double even_cycles_ = 0;
  std::map<int, Queue> by_buffer_;
};

/// Sets the attempts of each compare-and-swap loop on global memory, given a block's life without retries.
/// Returns whether any has to retry.
bool find_retries(BlockTraffic& traffic, double life_cycles, const Caches& caches, const Device& device);

}  // namespace roofcast
