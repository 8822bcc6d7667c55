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

/// Throws if there is no such array.
const Array& array_of(const Array* handle);

/// Returns the place of a box in the array, both with their widths in bytes. Throws if it does not lie within.
Place box_in(const Array* handle, const Extent& corner, const Extent& box);
/// Does the same for memory whose slices have `rows` rows.
Place box_in(Address address, size_t pitch_bytes, size_t rows, const Extent& corner, const Extent& box);

/// These take and write a cudaMemcpy3DParms.
Work copying_3d(const void* parameters);
void describe_3d(const CopyWork& copy, void* parameters);

/// These take and write a CUDA_MEMCPY3D.
Work copying_as_driver(const void* parameters);
void describe_as_driver(const CopyWork& copy, void* parameters);

Array* new_array(const Format& format, const Extent& extent, unsigned flags);

}  // namespace roofcast::runtime
