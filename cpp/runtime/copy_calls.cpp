// With these calls of the runtime, programs copy and set memory in one, two and three dimensions.
#include "arrays.hpp"
#include "memory.hpp"

namespace roofcast::runtime {
namespace {

/// This is cudaMemcpy3DParms. In an array, widths and the corner count elements.
struct Copy3D {
  struct End {
    const Array* array;
    Extent corner;
    Pitched memory;
  } from, to;
  Extent extent;
  int kind;
};

struct PeerCopy3D {
  Copy3D::End from;
  int from_device;
  Copy3D::End to;
  int to_device;
  Extent extent;
};

Place place_of(const Copy3D::End& end, const Extent& box) {
  require((end.array == nullptr) != (end.memory.address == 0));
  if (end.array == nullptr)
    return box_in(end.memory.address, end.memory.pitch_bytes, end.memory.height, end.corner, box);
  return box_in(end.array, {end.corner.width * array_of(end.array).format.bytes(), end.corner.height, end.corner.depth},
                box);
}

Work copying_between_peers(const void* parameters) {
  const auto& [from, from_device, to, to_device, extent] = given<PeerCopy3D>(parameters);
  const Copy3D copy{from, to, extent, any_direction};
  return check_device(from_device), check_device(to_device), copying_3d(&copy);
}

/// This is cudaMemcpy3DBatchOp. Its lengths count elements, which are bytes unless an end is an array.
struct BatchedCopy {
  struct End {
    enum : int { of_pointer = 1, of_array } type;
    const void* memory;
    Extent numbers;  ///< They are an array's corner, or the lengths of a pointer's rows and slices, which may be 0.
  } from, to;
  Extent extent;
  int order, flags;
};

Work copying_batched(const BatchedCopy& copy) {
  const auto in_array = [](const BatchedCopy::End& end) {
    return end.type == BatchedCopy::End::of_array ? static_cast<const Array*>(end.memory) : nullptr;
  };
  const Array* array = in_array(copy.from) != nullptr ? in_array(copy.from) : in_array(copy.to);
  const size_t element_bytes = array != nullptr ? array_of(array).format.bytes() : 1;
  const auto end_of = [&](const BatchedCopy::End& end) {
    if (in_array(end) != nullptr) return Copy3D::End{in_array(end), end.numbers, {}};
    const size_t width = end.numbers.width != 0 ? end.numbers.width : copy.extent.width;
    return Copy3D::End{nullptr,
                       {0, 0, 0},
                       {address_of(end.memory), width * element_bytes, width,
                        end.numbers.height != 0 ? end.numbers.height : copy.extent.height}};
  };
  const Copy3D plain{end_of(copy.from), end_of(copy.to), copy.extent, any_direction};
  return copying_3d(&plain);
}

Work copying_2d(const Place& to, const Place& from, size_t width, size_t height, int kind) {
  require(height != 1 || (width <= to.pitch_bytes && width <= from.pitch_bytes));
  return copying(to, from, {width, height}, kind);
}

Place rows_in(const Array* array, size_t x, size_t y, size_t width, size_t height) {
  return box_in(array, {x, y, 0}, {width, height});
}

/// The oldest calls run on from one row of an array into the next.
Place run_in(const Array* array, size_t x, size_t y) { return box_in(array, {x, y, 0}, {0}); }

}  // namespace

Work copying_3d(const void* parameters) {
  const auto& [from, to, extent, kind] = given<Copy3D>(parameters);
  const Array* array = from.array != nullptr ? from.array : to.array;
  const Extent box{extent.width * (array != nullptr ? array_of(array).format.bytes() : 1), extent.height, extent.depth};
  return copying(place_of(to, box), place_of(from, box), box, kind);
}

void describe_3d(const CopyWork& copy, void* parameters) {
  const auto end_at = [&](const Place& place) {
    const size_t rows = place.slice_bytes > 0 ? place.slice_bytes / place.pitch_bytes : copy.extent.height;
    return Copy3D::End{
        nullptr, {0, 0, 0}, {place.address, std::max(place.pitch_bytes, copy.extent.width), copy.extent.width, rows}};
  };
  put(static_cast<Copy3D*>(parameters), Copy3D{end_at(copy.from), end_at(copy.to), copy.extent, copy.kind});
}

ROOFCAST_COPY(cudaMemcpy, cudaMemcpyAsync, copying({to}, {from}, {bytes}, kind), Address to, Address from, size_t bytes,
              int kind)
ROOFCAST_COPY(cudaMemcpyPeer, cudaMemcpyPeerAsync,
              (check_device(to_device), check_device(from_device), copying({to}, {from}, {bytes})), Address to,
              int to_device, Address from, int from_device, size_t bytes)
ROOFCAST_COPY(cudaMemcpy2D, cudaMemcpy2DAsync, copying_2d({to, to_pitch}, {from, from_pitch}, width, height, kind),
              Address to, size_t to_pitch, Address from, size_t from_pitch, size_t width, size_t height, int kind)
ROOFCAST_COPY(cudaMemcpy3D, cudaMemcpy3DAsync, copying_3d(parameters), const void* parameters)
ROOFCAST_COPY(cudaMemcpy3DPeer, cudaMemcpy3DPeerAsync, copying_between_peers(parameters), const void* parameters)

ROOFCAST_COPY(cudaMemcpy2DToArray, cudaMemcpy2DToArrayAsync,
              copying(rows_in(to, x, y, width, height), {from, pitch}, {width, height}, kind), const Array* to,
              size_t x, size_t y, Address from, size_t pitch, size_t width, size_t height, int kind)
ROOFCAST_COPY(cudaMemcpy2DFromArray, cudaMemcpy2DFromArrayAsync,
              copying({to, pitch}, rows_in(from, x, y, width, height), {width, height}, kind), Address to, size_t pitch,
              const Array* from, size_t x, size_t y, size_t width, size_t height, int kind)
ROOFCAST_COPY(cudaMemcpyToArray, cudaMemcpyToArrayAsync, copying(run_in(to, x, y), {from}, {bytes}, kind),
              const Array* to, size_t x, size_t y, Address from, size_t bytes, int kind)
ROOFCAST_COPY(cudaMemcpyFromArray, cudaMemcpyFromArrayAsync, copying({to}, run_in(from, x, y), {bytes}, kind),
              Address to, const Array* from, size_t x, size_t y, size_t bytes, int kind)

ROOFCAST_EXPORT int cudaMemcpy2DArrayToArray(const Array* to, size_t to_x, size_t to_y, const Array* from, size_t x,
                                             size_t y, size_t width, size_t height, int kind) {
  return runtime_call([&] {
    copy_now(
        copying(rows_in(to, to_x, to_y, width, height), rows_in(from, x, y, width, height), {width, height}, kind));
  });
}
ROOFCAST_EXPORT int cudaMemcpyArrayToArray(const Array* to, size_t to_x, size_t to_y, const Array* from, size_t x,
                                           size_t y, size_t bytes, int kind) {
  return runtime_call([&] { copy_now(copying(run_in(to, to_x, to_y), run_in(from, x, y), {bytes}, kind)); });
}

/// The attributes are hints. A batch needs a stream other than the legacy one.
ROOFCAST_EXPORT int cudaMemcpyBatchAsync_v2(const Address* to, const Address* from, const size_t* bytes, size_t count,
                                            const void* /*attributes*/, const size_t* /*starts*/, size_t /*kinds*/,
                                            Stream* stream) {
  return runtime_call([&] {
    require(to != nullptr && from != nullptr && bytes != nullptr && count > 0);
    require(stream_of(stream).queue.stream != messages::default_stream);
    for (size_t i = 0; i < count; ++i) submit(stream, copying({to[i]}, {from[i]}, {bytes[i]}), copy_node);
  });
}
ROOFCAST_EXPORT int cudaMemcpyBatchAsync_v1(const Address* to, const Address* from, const size_t* bytes, size_t count,
                                            const void* attributes, const size_t* starts, size_t kinds, size_t* failed,
                                            Stream* stream) {
  if (failed != nullptr) *failed = SIZE_MAX;
  return cudaMemcpyBatchAsync_v2(to, from, bytes, count, attributes, starts, kinds, stream);
}

ROOFCAST_EXPORT int cudaMemcpy3DBatchAsync_v2(size_t count, const void* copies, std::uint64_t /*flags*/,
                                              Stream* stream) {
  return runtime_call([&] {
    require(count > 0 && stream_of(stream).queue.stream != messages::default_stream);
    for (size_t i = 0; i < count; ++i) submit(stream, copying_batched((&given<BatchedCopy>(copies))[i]), copy_node);
  });
}
ROOFCAST_EXPORT int cudaMemcpy3DBatchAsync_v1(size_t count, const void* copies, size_t* failed, std::uint64_t flags,
                                              Stream* stream) {
  if (failed != nullptr) *failed = SIZE_MAX;
  return cudaMemcpy3DBatchAsync_v2(count, copies, flags, stream);
}

ROOFCAST_FILL(cudaMemset, cudaMemsetAsync, filling({to}, value, 1, {bytes}), Address to, int value, size_t bytes)
ROOFCAST_FILL(cudaMemset2D, cudaMemset2DAsync, filling({to, pitch}, value, 1, {width, height}), Address to,
              size_t pitch, int value, size_t width, size_t height)
ROOFCAST_FILL(cudaMemset3D, cudaMemset3DAsync, filling(to.place(), value, 1, extent), Pitched to, int value,
              Extent extent)

}  // namespace roofcast::runtime
