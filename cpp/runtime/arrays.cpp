// This file has CUDA arrays and three-dimensional memory.
#include "arrays.hpp"

#include "memory.hpp"

namespace roofcast::runtime {
namespace {

struct Position {
  size_t x, y, z;
};

struct Copy3D {
  struct End {
    const Array* array;
    Position position;
    Pitched memory;
  } from, to;
  Extent extent;
};

Place moved(Place place, const Position& by) {
  place.address += by.x + by.y * place.pitch_bytes + by.z * place.slice_bytes;
  return place;
}

Place in_array(const Array* array, size_t x_bytes, size_t y) {
  require(array != nullptr, Status::invalid_handle);
  return moved(array->place, {x_bytes, y, 0});
}

Place place_of(const Copy3D::End& end) {
  if (end.array == nullptr) return moved(end.memory.place(), end.position);
  return moved(end.array->place, {end.position.x * end.array->format.bytes(), end.position.y, end.position.z});
}

}  // namespace

Work copying_3d(const void* parameters) {
  require(parameters != nullptr);
  const auto& [from, to, extent] = *static_cast<const Copy3D*>(parameters);
  const Array* array = from.array != nullptr ? from.array : to.array;
  return copying(place_of(to), place_of(from),
                 {extent.width * (array != nullptr ? array->format.bytes() : 1), extent.height, extent.depth});
}

ROOFCAST_EXPORT int cudaMalloc3D(Pitched* pitched, Extent extent) {
  return runtime_call([&] {
    const size_t pitch = pitch_for(extent.width);
    const Address address = allocate(pitch * extent.height * extent.depth, Allocation::Kind::device);
    put(pitched, Pitched{address, pitch, extent.width, extent.height});
  });
}

ROOFCAST_EXPORT int cudaMemset3DAsync(Pitched to, int value, Extent extent, Stream* stream) {
  return runtime_call([&] { submit(stream, filling(to.place(), value, 1, extent), fill_node); });
}
ROOFCAST_EXPORT int cudaMemset3D(Pitched to, int value, Extent extent) {
  return cudaMemset3DAsync(to, value, extent, nullptr);
}

ROOFCAST_EXPORT Format cudaCreateChannelDesc(int x, int y, int z, int w, int kind) { return {{x, y, z, w}, kind}; }

ROOFCAST_EXPORT int cudaMalloc3DArray(Array** array, const Format* format, Extent extent, unsigned flags) {
  return runtime_call([&] {
    require(format != nullptr && extent.width > 0);
    const size_t pitch = extent.width * format->bytes(), slice = pitch * std::max<size_t>(extent.height, 1);
    const Address address = allocate(slice * std::max<size_t>(extent.depth, 1), Allocation::Kind::device);
    put(array, new Array{{address, pitch, slice}, *format, extent, flags});
  });
}
ROOFCAST_EXPORT int cudaMallocArray(Array** array, const Format* format, size_t width, size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}
ROOFCAST_EXPORT int cudaFreeArray(Array* array) {
  return runtime_call([&] { release(array != nullptr ? array->place.address : 0), delete array; });
}
ROOFCAST_EXPORT int cudaArrayGetInfo(Format* format, Extent* extent, unsigned* flags, const Array* array) {
  return runtime_call([&] {
    require(array != nullptr, Status::invalid_handle);
    put_if_wanted(format, array->format), put_if_wanted(extent, array->extent), put_if_wanted(flags, array->flags);
  });
}
ROOFCAST_EXPORT int cudaGetChannelDesc(Format* format, const Array* array) {
  return cudaArrayGetInfo(format, nullptr, nullptr, array);
}

ROOFCAST_EXPORT int cudaMemcpy2DToArrayAsync(const Array* to, size_t x, size_t y, Address from, size_t pitch,
                                             size_t width, size_t height, int /*kind*/, Stream* stream) {
  return runtime_call([&] { submit(stream, copying(in_array(to, x, y), {from, pitch}, {width, height}), copy_node); });
}
ROOFCAST_EXPORT int cudaMemcpy2DToArray(const Array* to, size_t x, size_t y, Address from, size_t pitch, size_t width,
                                        size_t height) {
  return runtime_call([&] { copy_now(copying(in_array(to, x, y), {from, pitch}, {width, height})); });
}
ROOFCAST_EXPORT int cudaMemcpy2DFromArrayAsync(Address to, size_t pitch, const Array* from, size_t x, size_t y,
                                               size_t width, size_t height, int /*kind*/, Stream* stream) {
  return runtime_call([&] { submit(stream, copying({to, pitch}, in_array(from, x, y), {width, height}), copy_node); });
}
ROOFCAST_EXPORT int cudaMemcpy2DFromArray(Address to, size_t pitch, const Array* from, size_t x, size_t y, size_t width,
                                          size_t height) {
  return runtime_call([&] { copy_now(copying({to, pitch}, in_array(from, x, y), {width, height})); });
}
ROOFCAST_EXPORT int cudaMemcpyToArray(const Array* to, size_t x, size_t y, Address from, size_t bytes) {
  return cudaMemcpy2DToArray(to, x, y, from, 0, bytes, 1);
}
ROOFCAST_EXPORT int cudaMemcpyFromArray(Address to, const Array* from, size_t x, size_t y, size_t bytes) {
  return cudaMemcpy2DFromArray(to, 0, from, x, y, bytes, 1);
}
ROOFCAST_ALIAS(cudaMemcpy2DFromArrayAsync_ptsz, cudaMemcpy2DFromArrayAsync);
ROOFCAST_ALIAS(cudaMemcpy2DFromArray_ptds, cudaMemcpy2DFromArray);
ROOFCAST_ALIAS(cudaMemcpy2DToArrayAsync_ptsz, cudaMemcpy2DToArrayAsync);
ROOFCAST_ALIAS(cudaMemcpy2DToArray_ptds, cudaMemcpy2DToArray);
ROOFCAST_ALIAS(cudaMemcpyFromArray_ptds, cudaMemcpyFromArray);
ROOFCAST_ALIAS(cudaMemcpyToArray_ptds, cudaMemcpyToArray);
ROOFCAST_ALIAS(cudaMemset3DAsync_ptsz, cudaMemset3DAsync);
ROOFCAST_ALIAS(cudaMemset3D_ptds, cudaMemset3D);

}  // namespace roofcast::runtime
