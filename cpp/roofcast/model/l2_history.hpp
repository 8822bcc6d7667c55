#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "roofcast/device/device.hpp"
#include "roofcast/model/conditions.hpp"
#include "roofcast/traffic/footprint.hpp"

namespace roofcast {

/// Follows what L2 holds from one step of a program to the next. It starts empty.
class L2History {
 public:
  explicit L2History(const Device& device) : l2_(device.l2) {}

  /// Returns what a step finds whose footprints start at these addresses, and records what it leaves. The result is
  /// rounded, so that the steps of a loop give few different ones.
  L2Contents pass(std::span<const Footprint> footprints, std::span<const std::uint64_t> addresses);

 private:
  /// Holds the addresses [begin, end) as one step last accessed them.
  struct Use {
    std::uint64_t step = 0;
    double begin = 0;
    double end = 0;
    double room_bytes = 0;
    double dirty_bytes = 0;

    [[nodiscard]] double bytes() const { return end - begin; }
    [[nodiscard]] double overlap_bytes(const Use& other) const;
    void give_up(const Use& later);
  };

  void find(std::vector<Use>& own, L2Contents& found) const;
  double evict(std::uint64_t step);

  L2Cache l2_;
  std::vector<Use> uses_;  // The latest comes first.
  std::uint64_t steps_ = 0;
};

/// Returns that of a dense array of which each SM accesses its own part, as in a copy.
Footprint footprint_of(const Device& device, double bytes, double written_bytes);

}  // namespace roofcast
