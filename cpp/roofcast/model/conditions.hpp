#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

namespace roofcast {

enum class CacheState : std::uint8_t {
  warm,  ///< L2 holds what the same launch left there.
  cold,  ///< L2 starts empty.
};

enum class Submission : std::uint8_t {
  graph,   ///< The launch is one of many that a CUDA graph replays back to back.
  stream,  ///< The launch is one of many that are queued back to back in a stream.
  events,  ///< A single launch runs between two CUDA events.
};

/// Holds what earlier work has left in L2. L2History works it out.
struct L2Contents {
  /// Each buffer has the share of what the launch accesses that it finds there.
  std::vector<double> found_shares;
  double write_back_bytes = 0;  ///< The launch pushes these dirty lines of earlier work out to DRAM.

  auto operator<=>(const L2Contents&) const = default;
};

/// Holds the circumstances of a launch.
struct Conditions {
  CacheState cache = CacheState::warm;
  Submission submission = Submission::graph;
  /// This locks the SM clock. If unset, the clock is what the card sustains under this load.
  std::optional<double> clock_mhz;
  std::optional<L2Contents> l2{};  ///< If set, it replaces `cache`.
};

}  // namespace roofcast
