#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

namespace roofcast {

enum class CacheState : std::uint8_t {
  warm,  ///< L2 holds what the same launch left there
  cold,  ///< L2 starts empty
};

enum class Submission : std::uint8_t {
  graph,   ///< one of back-to-back launches replayed from a CUDA graph
  stream,  ///< one of back-to-back launches queued in a stream
  events,  ///< a single launch between two CUDA events
};

/// Holds what earlier work has left in L2. L2History works it out.
struct L2Contents {
  std::vector<double> found_shares;  ///< per buffer: of what the launch accesses, the share that it finds there
  double write_back_bytes = 0;       ///< dirty lines of earlier work, which the launch pushes out to DRAM

  auto operator<=>(const L2Contents&) const = default;
};

/// Holds the circumstances of a launch.
struct Conditions {
  CacheState cache = CacheState::warm;
  Submission submission = Submission::graph;
  std::optional<double> clock_mhz;  ///< a locked SM clock; unset: what the card sustains under this load
  std::optional<L2Contents> l2{};   ///< replaces `cache`
};

}  // namespace roofcast
