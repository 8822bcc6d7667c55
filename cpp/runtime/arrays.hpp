#pragma once

#include "copies.hpp"

namespace roofcast::runtime {

/// This is cudaChannelFormatDesc.
struct Format {
  std::array<int, 4> bits;
  int kind;

  [[nodiscard]] size_t bytes() const { return std::max(1, (bits[0] + bits[1] + bits[2] + bits[3]) / 8); }
};

/// This is cudaPitchedPtr.
struct Pitched {
  Address address;
  size_t pitch_bytes, width, height;

  [[nodiscard]] Place place() const { return {address, pitch_bytes, pitch_bytes * height}; }
};

/// A CUDA array is kept in row order.
struct Array {
  Place place;
  Format format;
  Extent extent;  ///< It is as the program gave it, with 0 for a side that it does not have.
  unsigned flags = 0;
};

}  // namespace roofcast::runtime
