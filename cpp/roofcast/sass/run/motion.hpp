#pragma once

#include <span>

#include "roofcast/sass/run/trace.hpp"
#include "roofcast/sass/run/world.hpp"

namespace roofcast::sass {

/// A sighting is an access that has active threads, at one position along a loop or a dimension of the grid.
struct Sighting {
  i64 position = 0;
  const TracedAccess* access = nullptr;
};

/// Describes how an access moves along an axis.
struct Motion {
  i64 stride_bytes = 0;
  bool exact = true;     ///< All threads move by the stride.
  Extent scatter{};      ///< If no stride fits, it falls here at random.
  bool jumbled = false;  ///< It follows the stride, but its threads fall anywhere near.
  bool whole = false;    ///< Though no stride is exact, its threads move together.
};

/// The sightings must be in rising order of position.
Motion fit_motion(std::span<const Sighting> sightings, const World& world, int axis);

/// Returns what one execution covers, or may cover if it is scattered.
Extent extent_of(const TracedAccess& access, const Patterns& patterns);

}  // namespace roofcast::sass
