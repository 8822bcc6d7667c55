#pragma once

#include "roofcast/base/geometry.hpp"
#include "roofcast/sass/run/taint.hpp"

// These special registers tell a thread where it is.
namespace roofcast::sass {

inline u32 index_of_thread(Special which, int thread, const Dim3& block) {
  const auto width = static_cast<int>(block.x), height = static_cast<int>(block.y);
  switch (which) {
    case Special::thread_x:
      return thread % width;
    case Special::thread_y:
      return thread / width % height;
    case Special::thread_z:
      return thread / width / height;
    case Special::lane:
      return thread % warp_size;
    default:
      return thread / warp_size;
  }
}

/// The result is negative for a value that is no index of the block.
inline int block_axis(const Given& given) {
  if (given.kind != Given::Kind::special) return -1;
  const int axis = static_cast<int>(given.value) - static_cast<int>(Special::block_x);
  return axis < taint::grid_axes ? axis : -1;
}

}  // namespace roofcast::sass
