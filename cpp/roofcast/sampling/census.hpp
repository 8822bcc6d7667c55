#pragma once

#include <vector>

#include "roofcast/sampling/strata.hpp"

namespace roofcast::sampling {

/// A census draws so many points even if its reader can afford none.
inline constexpr double least_draws = 32;

struct Census {
  Box space;
  std::vector<Stratum> strata;  ///< Their points add up to the space's.
  bool complete = false;        ///< If set, every point was read, or lies between corners that prove its reading.
  /// The sizes in an unsure stratum are expected to lie this far apart, as a share of them.
  double unsure_spread = 0;

  /// Where points were drawn, this is the standard deviation of the total work as read, as a share of it.
  [[nodiscard]] double deviation() const;
};

/// Sorts a space into about `max_strata` strata at most.
Census take_census(const Box& space, Reader& reader, std::size_t max_strata);

/// A space that cannot be read is one stratum, of which nothing is known.
Census blind_census(const Box& space);

}  // namespace roofcast::sampling
