// This file has the driver's copies and memsets, where their arguments differ from the runtime's.
#include "arrays.hpp"
#include "memory.hpp"

namespace roofcast::runtime {
namespace {

/// This is CUmemorytype, with the fields of which it chooses one.
struct Memory {
  enum Type : int { on_host = 1, on_device, in_array, unified } type;
  Address host, device;
  const Array* array;
};

/// This is CUDA_MEMCPY3D, and CUDA_MEMCPY3D_PEER too.
struct DriverCopy3D {
  struct End {
    Extent corner;
    size_t level;
    Memory memory;
    const void* context;
    size_t pitch_bytes, rows;
  } from, to;
  Extent box;
};

struct DriverCopy2D {
  struct End {
    size_t x_bytes, y;
    Memory memory;
    size_t pitch_bytes;
  } from, to;
  size_t width_bytes, height;
};

Place place_of(const DriverCopy3D::End& end, const Extent& box) {
  const auto& [type, host, device, array] = end.memory;
  if (type == Memory::in_array) return box_in(array, end.corner, box);
  require(type == Memory::on_host || type == Memory::unified ||
          (type == Memory::on_device && allocation_at(device) != nullptr));
  // A pitch or a number of rows of 0 stands for that of the box.
  return box_in(type == Memory::on_host ? host : device, end.pitch_bytes != 0 ? end.pitch_bytes : box.width,
                end.rows != 0 ? end.rows : box.height, end.corner, box);
}

Work copying_planes(const void* parameters) {
  const auto& [from, to, width_bytes, height] = given<DriverCopy2D>(parameters);
  const auto deep = [](const DriverCopy2D::End& end) {
    return DriverCopy3D::End{{end.x_bytes, end.y, 0}, 0, end.memory, nullptr, end.pitch_bytes, 0};
  };
  const DriverCopy3D copy{deep(from), deep(to), {width_bytes, height}};
  return copying_as_driver(&copy);
}

Place offset_in(const Array* array, size_t offset_bytes) { return {array_of(array).place.address + offset_bytes}; }

}  // namespace

Work copying_as_driver(const void* parameters) {
  const auto& [from, to, box] = given<DriverCopy3D>(parameters);
  return copying(place_of(to, box), place_of(from, box), box);
}

void describe_as_driver(const CopyWork& copy, void* parameters) {
  const auto end_at = [&](const Place& place) {
    const size_t rows = place.slice_bytes > 0 ? place.slice_bytes / place.pitch_bytes : copy.extent.height;
    const Allocation* allocation = allocation_at(place.address);
    const Memory memory = allocation == nullptr || allocation->on_host() ? Memory{Memory::on_host, place.address}
                                                                         : Memory{Memory::on_device, 0, place.address};
    return DriverCopy3D::End{{0, 0, 0}, 0, memory, nullptr, std::max(place.pitch_bytes, copy.extent.width), rows};
  };
  put(static_cast<DriverCopy3D*>(parameters), DriverCopy3D{end_at(copy.from), end_at(copy.to), copy.extent});
}

ROOFCAST_DRIVER_COPY(cuMemcpy, cuMemcpyAsync, copying({to}, {from}, {bytes}), Address to, Address from, size_t bytes)
ROOFCAST_DRIVER_COPY(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, copying({to}, {from}, {bytes}, host_to_device), Address to,
                     Address from, size_t bytes)
ROOFCAST_DRIVER_COPY(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, copying({to}, {from}, {bytes}, device_to_host), Address to,
                     Address from, size_t bytes)
ROOFCAST_DRIVER_COPY(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, copying({to}, {from}, {bytes}, device_to_device),
                     Address to, Address from, size_t bytes)
ROOFCAST_DRIVER_COPY(cuMemcpyPeer, cuMemcpyPeerAsync, copying({to}, {from}, {bytes}, device_to_device), Address to,
                     Context* /*to*/, Address from, Context* /*from*/, size_t bytes)
ROOFCAST_DRIVER_COPY(cuMemcpy2D_v2, cuMemcpy2DAsync_v2, copying_planes(parameters), const void* parameters)
ROOFCAST_DRIVER_COPY(cuMemcpy3D_v2, cuMemcpy3DAsync_v2, copying_as_driver(parameters), const void* parameters)
ROOFCAST_DRIVER_COPY(cuMemcpyHtoA_v2, cuMemcpyHtoAAsync_v2, copying(offset_in(to, offset), {from}, {bytes}),
                     const Array* to, size_t offset, Address from, size_t bytes)
ROOFCAST_DRIVER_COPY(cuMemcpyAtoH_v2, cuMemcpyAtoHAsync_v2, copying({to}, offset_in(from, offset), {bytes}), Address to,
                     const Array* from, size_t offset, size_t bytes)
ROOFCAST_EXPORT int cuMemcpyAtoA_v2(const Array* to, size_t to_offset, const Array* from, size_t offset, size_t bytes) {
  return driver_call([&] { copy_now(copying(offset_in(to, to_offset), offset_in(from, offset), {bytes})); });
}
ROOFCAST_ALIAS(cuMemcpy2DUnaligned_v2, cuMemcpy2D_v2);
ROOFCAST_ALIAS(cuMemcpy3DPeer, cuMemcpy3D_v2);
ROOFCAST_ALIAS(cuMemcpy3DPeerAsync, cuMemcpy3DAsync_v2);
ROOFCAST_ALIAS(cuMemcpyDtoA_v2, cuMemcpyHtoA_v2);
ROOFCAST_ALIAS(cuMemcpyAtoD_v2, cuMemcpyAtoH_v2);

/// Defines the memsets of elements of so many bits, in a row and in several.
#define ROOFCAST_ELEMENT_FILLS(bits)                                                                                   \
  ROOFCAST_STREAMED(driver_call, submit(nullptr, work, fill_node), fill_node, cuMemsetD##bits##_v2,                    \
                    cuMemsetD##bits##Async, filling({to}, value, (bits) / 8, {count * ((bits) / 8)}), Address to,      \
                    std::uint##bits##_t value, size_t count)                                                           \
  ROOFCAST_STREAMED(driver_call, submit(nullptr, work, fill_node), fill_node, cuMemsetD2D##bits##_v2,                  \
                    cuMemsetD2D##bits##Async, filling({to, pitch}, value, (bits) / 8, {width * ((bits) / 8), height}), \
                    Address to, size_t pitch, std::uint##bits##_t value, size_t width, size_t height)

ROOFCAST_ELEMENT_FILLS(8)
ROOFCAST_ELEMENT_FILLS(16)
ROOFCAST_ELEMENT_FILLS(32)

ROOFCAST_EXPORT int cuStreamWriteValue32_v2(Stream* stream, Address to, std::uint32_t value) {
  return driver_call(
      [&] { submit(stream, filling({to}, value, sizeof value, {sizeof value}), memory_operations_node); });
}
/// A memset has words of 32 bits, so this takes two.
ROOFCAST_EXPORT int cuStreamWriteValue64_v2(Stream* stream, Address to, std::uint64_t value) {
  constexpr size_t word_bytes = sizeof(std::uint32_t);
  return driver_call([&] {
    require(to % sizeof value == 0);
    const Work low = filling({to}, value, word_bytes, {word_bytes}),
               high = filling({to + word_bytes}, value >> 32, word_bytes, {word_bytes});
    submit(stream, [=](const messages::Queue& queue) { low(queue), high(queue); }, memory_operations_node);
  });
}

}  // namespace roofcast::runtime
