#include "copies.hpp"

#include <cstring>

#include "memory.hpp"
#include "shared_pages.hpp"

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

bool lies_with_recorder(const Place& place) {
  const Allocation* allocation = allocation_at(place.address);
  return allocation != nullptr && allocation->lies_with_recorder();
}

messages::Rows slice_of(const Place& place, const Extent& extent, size_t slice) {
  return {place.address + slice * place.slice_bytes, static_cast<std::int64_t>(extent.width),
          static_cast<std::int64_t>(extent.height),
          static_cast<std::int64_t>(extent.height == 1 ? extent.width : place.pitch_bytes)};
}

char* row_of(const messages::Rows& rows, std::int64_t row) { return pointer_to(rows.address + row * rows.pitch_bytes); }

void write_rows(const messages::Rows& to, const messages::Rows& from) {
  if (to.pitch_bytes == to.width_bytes && from.pitch_bytes == from.width_bytes)
    return write_values(to.address, {row_of(from, 0), static_cast<size_t>(to.span_bytes())});
  std::string rows;
  for (std::int64_t row = 0; row < from.count; ++row) rows.append(row_of(from, row), from.width_bytes);
  send(messages::Write{to}, {}, rows);
}

void read_rows(const messages::Rows& to, const messages::Rows& from) {
  if (to.pitch_bytes == to.width_bytes && from.pitch_bytes == from.width_bytes)
    return read_values(row_of(to, 0), from.address, to.span_bytes());
  send(messages::Read{from});
  for (std::int64_t row = 0; row < to.count; ++row) receive(row_of(to, row), to.width_bytes);
}

void move_values(const Place& to, const Place& from, const Extent& extent) {
  const bool writes = lies_with_recorder(to), reads = lies_with_recorder(from);
  if (writes || reads) hand_over_pages();
  fetch_registered_memory();
  for (size_t slice = 0; slice < extent.depth; ++slice) {
    const messages::Rows target = slice_of(to, extent, slice), source = slice_of(from, extent, slice);
    if (writes && reads) {
      send(messages::Copy{target, source});
    } else if (writes || reads) {
      (writes ? write_rows : read_rows)(target, source);
    } else {
      for (std::int64_t row = 0; row < target.count; ++row)
        std::memmove(row_of(target, row), row_of(source, row), extent.width);
    }
  }
}

void fill_values(const Place& to, std::uint32_t word, const Extent& extent) {
  hand_over_pages();
  fetch_registered_memory();
  for (size_t slice = 0; slice < extent.depth; ++slice) {
    const messages::Rows rows = slice_of(to, extent, slice);
    if (lies_with_recorder(to)) send(messages::Fill{rows, word});
    for (std::int64_t row = 0; row < rows.count && !lies_with_recorder(to); ++row) {
      char* const first = row_of(rows, row);
      std::memcpy(first, &word, std::min(sizeof word, extent.width));
      for (size_t done = sizeof word; done < extent.width; done *= 2)
        std::memcpy(first + done, first, std::min(done, extent.width - done));
    }
  }
}

messages::Move move_of(const Place& on_device, const Extent& extent) {
  return {.bytes = static_cast<std::int64_t>(extent.width * extent.height * extent.depth),
          .span_bytes = static_cast<std::int64_t>(span_of(on_device, extent))};
}

void run_copy(const Place& to, const Place& from, const Extent& extent, const messages::Queue& queue) {
  const Allocation *target = device_end(to, extent), *source = device_end(from, extent);
  move_values(to, from, extent);
  if (target == nullptr && source == nullptr) return;
  messages::Move move = move_of(target != nullptr ? to : from, extent);
  move.to = target != nullptr ? to.address : 0;
  move.from = source != nullptr ? from.address : 0;
  const bool pageable = allocation_at(target != nullptr ? from.address : to.address) == nullptr;
  move.memory = pageable ? HostMemory::pageable : HostMemory::pinned;
  send(move, queue);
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
    device_end(to, extent);
    fill_values(to, word, extent);
    messages::Move move = move_of(to, extent);
    move.to = to.address, move.fills = true;
    send(move, queue);
  };
}

void write_values(Address to, std::string_view bytes) {
  for (size_t done = 0; done < bytes.size(); done += messages::max_tail_bytes) {
    const std::string_view part = bytes.substr(done, messages::max_tail_bytes);
    send(messages::Write{{to + done, std::ssize(part)}}, {}, part);
  }
}

void read_values(char* to, Address from, size_t bytes) {
  for (size_t done = 0; done < bytes; done += messages::max_tail_bytes) {
    const size_t part_bytes = std::min<size_t>(bytes - done, messages::max_tail_bytes);
    send(messages::Read{{from + done, static_cast<std::int64_t>(part_bytes)}});
    receive(to + done, part_bytes);
  }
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
