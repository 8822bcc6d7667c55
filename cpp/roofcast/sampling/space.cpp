#include "roofcast/sampling/space.hpp"

#include <algorithm>
#include <cmath>

namespace roofcast::sampling {

double Box::points() const {
  return static_cast<double>(count[0]) * static_cast<double>(count[1]) * static_cast<double>(count[2]);
}

Index Box::last() const { return {first[0] + count[0] - 1, first[1] + count[1] - 1, first[2] + count[2] - 1}; }

Index Box::at(double share) const {
  // They are large and irrational.
  constexpr std::array<double, space_axes> turns{104'729.618034, 7'919.414214, 15'013.732051};
  const auto longest = std::max_element(count.begin(), count.end()) - count.begin();
  Index index = first;
  for (int axis = 0; axis < space_axes; ++axis) {
    const double turned = 0.5 + (share - 0.5) * turns[axis];
    const double along = axis == longest ? share : turned - std::floor(turned);
    index[axis] += std::min(static_cast<std::int64_t>(along * static_cast<double>(count[axis])), count[axis] - 1);
  }
  return index;
}

double Box::position_of(const Index& index) const {
  double position = 0.5;
  for (int axis = 0; axis < space_axes; ++axis)
    position = (position + static_cast<double>(index[axis] - first[axis])) / static_cast<double>(count[axis]);
  return position;
}

}  // namespace roofcast::sampling
