#include "copies.hpp"

#include <cstring>

#include "memory.hpp"

namespace roofcast::runtime {
namespace {

size_t span_of(const Place& place, const Extent& extent) {
  return (extent.depth - 1) * place.slice_bytes + (extent.height - 1) * place.pitch_bytes + extent.width;
}

bool is_empty(const Extent& extent) { return extent.width == 0 || extent.height == 0 || extent.depth == 0; }

/// Returns null for the host's memory. Throws if the extent overruns an allocation.
Allocation* device_end(const Place& place, const Extent& extent) {
  require(place.address != 0);
  require(extent.height == 1 || extent.width <= place.pitch_bytes, Status::invalid_pitch);
  Allocation* allocation = allocation_at(place.address);
  if (allocation == nullptr || allocation->on_host()) return nullptr;
  require(span_of(place, extent) <= allocation->address + allocation->bytes - place.address);
  return allocation;
}

template <class Action>
void for_each_row(const Place& to, const Place& from, const Extent& extent, const Action& action) {
  for (size_t z = 0; z < extent.depth; ++z) {
    for (size_t y = 0; y < extent.height; ++y)
      action(to.address + z * to.slice_bytes + y * to.pitch_bytes,
             from.address + z * from.slice_bytes + y * from.pitch_bytes);
  }
}

void note_written(Allocation& allocation) {
  allocation.written = true;
  if (allocation.kind == Allocation::Kind::managed) note_managed(allocation);
}

void fill_rows(const Place& to, std::uint32_t word, const Extent& extent, Allocation* target) {
  if (word == 0 && target != nullptr && !target->written) return;
  for_each_row(to, to, extent, [&](Address row, Address /*same*/) {
    if (word == 0 && target != nullptr) return zero(row, extent.width);
    std::memcpy(pointer_to(row), &word, std::min(sizeof word, extent.width));
    for (size_t done = sizeof word; done < extent.width; done *= 2)
      std::memcpy(pointer_to(row + done), pointer_to(row), std::min(done, extent.width - done));
  });
  if (target != nullptr) note_written(*target);
}

messages::Move move_of(const Place& on_device, const Extent& extent) {
  return {.bytes = static_cast<std::int64_t>(extent.width * extent.height * extent.depth),
          .span_bytes = static_cast<std::int64_t>(span_of(on_device, extent))};
}

void run_copy(const Place& to, const Place& from, const Extent& extent, const messages::Queue& queue) {
  Allocation* target = device_end(to, extent);
  const Allocation* source = device_end(from, extent);
  if (source != nullptr || target != nullptr) migrate_managed(queue);
  if (source != nullptr && !source->written) {
    fill_rows(to, 0, extent, target);
  } else {
    for_each_row(to, from, extent,
                 [&](Address row, Address old) { std::memmove(pointer_to(row), pointer_to(old), extent.width); });
    if (target != nullptr) note_written(*target);
  }
  if (target == nullptr && source == nullptr) return;
  messages::Move move = move_of(target != nullptr ? to : from, extent);
  move.to = target != nullptr ? to.address : 0;
  move.from = source != nullptr ? from.address : 0;
  const bool pageable = allocation_at(target != nullptr ? from.address : to.address) == nullptr;
  move.memory = pageable ? HostMemory::pageable : HostMemory::pinned;
  const bool with_data = source == nullptr && move.span_bytes <= messages::max_tail_bytes;
  send(move, queue, {pointer_to(to.address), with_data ? span_of(to, extent) : 0});
  if (pageable && !queue.from_graph) host_waits({.stream = queue.stream});
}

int fill_call(const Place& to, std::uint32_t value, size_t element_bytes, const Extent& extent, Stream* stream) {
  return runtime_call([&] { submit(stream, filling(to, value, element_bytes, extent), fill_node); });
}

}  // namespace

Work copying(const Place& to, const Place& from, const Extent& extent) {
  if (is_empty(extent)) return [](const messages::Queue&) {};
  return [=](const messages::Queue& queue) { run_copy(to, from, extent, queue); };
}

Work filling(const Place& to, std::uint32_t value, size_t element_bytes, const Extent& extent) {
  const std::uint32_t word = element_bytes == 1   ? (value & 0xff) * 0x01010101
                             : element_bytes == 2 ? (value & 0xffff) * 0x00010001
                                                  : value;
  return [=](const messages::Queue& queue) {
    if (is_empty(extent)) return;
    require(allocation_at(to.address) != nullptr);
    migrate_managed(queue);
    fill_rows(to, word, extent, device_end(to, extent));
    messages::Move move = move_of(to, extent);
    move.to = to.address, move.fills = true, move.word = word;
    send(move, queue);
  };
}

void copy_now(const Work& work) {
  submit(nullptr, work, copy_node);
  wait_for(nullptr);
}

ROOFCAST_EXPORT int cudaMemcpy2DAsync(Address to, size_t to_pitch, Address from, size_t from_pitch, size_t width,
                                      size_t height, int /*kind*/, Stream* stream) {
  return runtime_call([&] { submit(stream, copying({to, to_pitch}, {from, from_pitch}, {width, height}), copy_node); });
}
ROOFCAST_EXPORT int cudaMemcpy2D(Address to, size_t to_pitch, Address from, size_t from_pitch, size_t width,
                                 size_t height) {
  return runtime_call([&] { copy_now(copying({to, to_pitch}, {from, from_pitch}, {width, height})); });
}
ROOFCAST_EXPORT int cudaMemcpyAsync(Address to, Address from, size_t bytes, int kind, Stream* stream) {
  return cudaMemcpy2DAsync(to, 0, from, 0, bytes, 1, kind, stream);
}
ROOFCAST_EXPORT int cudaMemcpy(Address to, Address from, size_t bytes) {
  return cudaMemcpy2D(to, 0, from, 0, bytes, 1);
}
ROOFCAST_EXPORT int cuMemcpyAsync(Address to, Address from, size_t bytes, Stream* stream) {
  return cudaMemcpyAsync(to, from, bytes, 0, stream);
}
ROOFCAST_EXPORT int cudaMemcpyPeerAsync(Address to, int /*device*/, Address from, int /*device*/, size_t bytes,
                                        Stream* stream) {
  return cuMemcpyAsync(to, from, bytes, stream);
}
ROOFCAST_EXPORT int cudaMemcpyPeer(Address to, int /*device*/, Address from, int /*device*/, size_t bytes) {
  return cudaMemcpy(to, from, bytes);
}
ROOFCAST_EXPORT int cudaMemcpy3DAsync(const void* parameters, Stream* stream) {
  return runtime_call([&] { submit(stream, copying_3d(parameters), copy_node); });
}
ROOFCAST_EXPORT int cudaMemcpy3D(const void* parameters) {
  return runtime_call([&] { copy_now(copying_3d(parameters)); });
}
ROOFCAST_ALIAS(cudaMemcpy2DAsync_ptsz, cudaMemcpy2DAsync);
ROOFCAST_ALIAS(cudaMemcpy2D_ptds, cudaMemcpy2D);
ROOFCAST_ALIAS(cudaMemcpy3DAsync_ptsz, cudaMemcpy3DAsync);
ROOFCAST_ALIAS(cudaMemcpy3D_ptds, cudaMemcpy3D);
ROOFCAST_ALIAS(cudaMemcpyAsync_ptsz, cudaMemcpyAsync);
ROOFCAST_ALIAS(cudaMemcpy_ptds, cudaMemcpy);
ROOFCAST_ALIAS(cuMemcpy, cudaMemcpy);
ROOFCAST_ALIAS(cuMemcpyHtoD_v2, cudaMemcpy);
ROOFCAST_ALIAS(cuMemcpyDtoH_v2, cudaMemcpy);
ROOFCAST_ALIAS(cuMemcpyDtoD_v2, cudaMemcpy);
ROOFCAST_ALIAS(cuMemcpyHtoDAsync_v2, cuMemcpyAsync);
ROOFCAST_ALIAS(cuMemcpyDtoHAsync_v2, cuMemcpyAsync);
ROOFCAST_ALIAS(cuMemcpyDtoDAsync_v2, cuMemcpyAsync);

ROOFCAST_EXPORT int cudaMemset2DAsync(Address to, size_t pitch, int value, size_t width, size_t height,
                                      Stream* stream) {
  return fill_call({to, pitch}, value, 1, {width, height}, stream);
}
ROOFCAST_EXPORT int cudaMemset2D(Address to, size_t pitch, int value, size_t width, size_t height) {
  return cudaMemset2DAsync(to, pitch, value, width, height, nullptr);
}
ROOFCAST_EXPORT int cudaMemsetAsync(Address to, int value, size_t bytes, Stream* stream) {
  return fill_call({to}, value, 1, {bytes}, stream);
}
ROOFCAST_EXPORT int cudaMemset(Address to, int value, size_t bytes) {
  return cudaMemsetAsync(to, value, bytes, nullptr);
}
ROOFCAST_EXPORT int cuMemsetD16Async(Address to, unsigned short value, size_t count, Stream* stream) {
  return fill_call({to}, value, 2, {2 * count}, stream);
}
ROOFCAST_EXPORT int cuMemsetD16_v2(Address to, unsigned short value, size_t count) {
  return cuMemsetD16Async(to, value, count, nullptr);
}
ROOFCAST_EXPORT int cuMemsetD32Async(Address to, unsigned value, size_t count, Stream* stream) {
  return fill_call({to}, value, 4, {4 * count}, stream);
}
ROOFCAST_EXPORT int cuMemsetD32_v2(Address to, unsigned value, size_t count) {
  return cuMemsetD32Async(to, value, count, nullptr);
}
ROOFCAST_ALIAS(cudaMemset2DAsync_ptsz, cudaMemset2DAsync);
ROOFCAST_ALIAS(cudaMemset2D_ptds, cudaMemset2D);
ROOFCAST_ALIAS(cudaMemsetAsync_ptsz, cudaMemsetAsync);
ROOFCAST_ALIAS(cudaMemset_ptds, cudaMemset);
ROOFCAST_ALIAS(cuMemsetD8Async, cudaMemsetAsync);
ROOFCAST_ALIAS(cuMemsetD8_v2, cudaMemset);

}  // namespace roofcast::runtime
