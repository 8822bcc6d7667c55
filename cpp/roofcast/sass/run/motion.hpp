#pragma once

#include <span>

#include "roofcast/sass/run/trace.hpp"
#include "roofcast/sass/run/world.hpp"

namespace roofcast::sass {

/// An access that has active threads, at one position along a loop or a dimension of the grid.
struct Sighting {
  i64 position = 0;
  const TracedAccess* access = nullptr;
};

/// How an access moves along an axis.
struct Motion {
  i64 stride_bytes = 0;
  bool exact = true;     ///< all threads move by the stride
  Extent scatter{};      ///< where it falls at random, if no stride fits
  bool jumbled = false;  ///< it follows the stride, but its threads fall anywhere near
  bool whole = false;    ///< though no stride is exact, its threads move together
};

/// From sightings in rising order of position.
Motion fit_motion(std::span<const Sighting> sightings, const World& world, int axis);

/// What one execution covers, or may cover if it is scattered.
Extent extent_of(const TracedAccess& access, const Patterns& patterns);

}  // namespace roofcast::sass
