// This file has CUDA arrays.
#include "arrays.hpp"

#include <algorithm>
#include <set>

#include "captures.hpp"
#include "memory.hpp"

namespace roofcast::runtime {
namespace {

using Arrays = std::set<const Array*>;

/// An array is as large as a texture of its kind may be.
void check_extent(const Extent& extent, unsigned flags) {
  constexpr unsigned layered = 1, cubemap = 4, faces = 6;
  // These are the first numbers of cudaDeviceAttr for each kind. Those of its other sides follow.
  enum : std::uint8_t { line = 21, plane, volume = 24, planes = 27, lines = 42, deep_volume = 47, cube = 52, cubes };
  const auto within = [&](int attribute, std::initializer_list<size_t> sides) {
    return std::ranges::all_of(sides, [&](size_t side) { return side >= 1 && side <= card().attributes[attribute++]; });
  };
  const auto [width, height, depth] = extent;
  if ((flags & cubemap) != 0) {
    require(width == height && depth % faces == 0);
    require((flags & layered) != 0 ? within(cubes, {width, depth}) : within(cube, {width}) && depth == faces);
  } else if ((flags & layered) != 0) {
    require(height == 0 ? within(lines, {width, depth}) : within(planes, {width, height, depth}));
  } else if (depth > 0) {
    require(within(volume, {width, height, depth}) || within(deep_volume, {width, height, depth}));
  } else {
    require(height == 0 ? within(line, {width}) : within(plane, {width, height}));
  }
}

}  // namespace

const Array& array_of(const Array* handle) {
  return require(lasting<Arrays>().contains(handle), Status::invalid_handle), *handle;
}

Array* new_array(const Format& format, const Extent& extent, unsigned flags) {
  check_extent(extent, flags), refuse_unsafe_call();
  const size_t pitch = extent.width * format.bytes(), slice = pitch * std::max<size_t>(extent.height, 1);
  const Address address = allocate(slice * std::max<size_t>(extent.depth, 1), Allocation::Kind::device);
  auto* array = new Array{{address, pitch, slice}, format, extent, flags};
  lasting<Arrays>().insert(array);
  return array;
}

Place box_in(const Array* handle, const Extent& corner, const Extent& box) {
  const auto& [place, format, extent, flags] = array_of(handle);
  require(corner.width + box.width <= place.pitch_bytes &&
          corner.height + box.height <= std::max<size_t>(extent.height, 1) &&
          corner.depth + box.depth <= std::max<size_t>(extent.depth, 1));
  return box_in(place.address, place.pitch_bytes, place.slice_bytes / place.pitch_bytes, corner, box);
}

Place box_in(Address address, size_t pitch_bytes, size_t rows, const Extent& corner, const Extent& box) {
  require(box.height * box.depth <= 1 || box.width <= pitch_bytes, Status::invalid_pitch);
  require(box.depth <= 1 || box.height <= rows, Status::invalid_pitch);
  return {address + corner.width + (corner.height + corner.depth * rows) * pitch_bytes, pitch_bytes,
          pitch_bytes * rows};
}

ROOFCAST_EXPORT Format cudaCreateChannelDesc(int x, int y, int z, int w, int kind) { return {{x, y, z, w}, kind}; }

ROOFCAST_EXPORT int cudaMalloc3DArray(Array** array, const Format* format, Extent extent, unsigned flags) {
  return runtime_call([&] { require(array != nullptr), *array = new_array(given<Format>(format), extent, flags); });
}
ROOFCAST_EXPORT int cudaMallocArray(Array** array, const Format* format, size_t width, size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}
ROOFCAST_EXPORT int cudaFreeArray(Array* array) {
  return runtime_call([&] {
    if (array == nullptr) return;
    release(array_of(array).place.address);
    lasting<Arrays>().erase(array), delete array;
  });
}
ROOFCAST_EXPORT int cudaArrayGetInfo(Format* format, Extent* extent, unsigned* flags, const Array* array) {
  return runtime_call([&] {
    array_of(array);
    put_if_wanted(format, array->format), put_if_wanted(extent, array->extent), put_if_wanted(flags, array->flags);
  });
}
ROOFCAST_EXPORT int cudaGetChannelDesc(Format* format, const Array* array) {
  return cudaArrayGetInfo(format, nullptr, nullptr, array);
}

}  // namespace roofcast::runtime
