#include "copies.hpp"

#include <algorithm>
#include <cstring>

#include "captures.hpp"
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
  if (allocation == nullptr || allocation->kind == Allocation::Kind::registered) return nullptr;
  require(span_of(place, extent) <= allocation->address + allocation->bytes - place.address);
  return allocation->on_host() ? nullptr : allocation;
}

bool lies_with_recorder(const Place& place) {
  const Allocation* allocation = allocation_at(place.address);
  return allocation != nullptr && allocation->lies_with_recorder();
}

bool is_on_card(const Place& place) {
  const Allocation* allocation = allocation_at(place.address);
  return allocation != nullptr && allocation->kind == Allocation::Kind::device;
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

/// Rows without gaps between them move as one.
std::int64_t rows_of(const Place& place, const Extent& extent) {
  if (span_of(place, extent) == extent.width * extent.height * extent.depth) return 1;
  const bool dense_slices = extent.height == 1 || place.pitch_bytes == extent.width;
  return static_cast<std::int64_t>((dense_slices ? 1 : extent.height) * extent.depth);
}

messages::Move move_of(const Place& on_device, const Extent& extent) {
  return {.bytes = static_cast<std::int64_t>(extent.width * extent.height * extent.depth),
          .span_bytes = static_cast<std::int64_t>(span_of(on_device, extent)),
          .rows = rows_of(on_device, extent)};
}

}  // namespace

void CopyWork::operator()(const messages::Queue& queue) const {
  if (is_empty(extent)) return;
  const Allocation *target = device_end(to, extent), *source = device_end(from, extent);
  move_values(to, from, extent);
  if (target == nullptr && source == nullptr) return;
  messages::Move move = move_of(target != nullptr ? to : from, extent);
  move.to = target != nullptr ? to.address : 0;
  move.from = source != nullptr ? from.address : 0;
  move.rows = std::max(rows_of(to, extent), rows_of(from, extent));
  const bool pageable = allocation_at(target != nullptr ? from.address : to.address) == nullptr;
  move.memory = pageable ? HostMemory::pageable : HostMemory::pinned;
  send(move, queue);
  // The driver takes a small upload into a buffer of its own, and returns.
  constexpr std::int64_t buffered_bytes = 64 << 10;
  const bool buffered = source == nullptr && move.bytes <= buffered_bytes;
  if (pageable && !buffered && !queue.from_graph) host_waits({.stream = queue.stream});
}

void FillWork::operator()(const messages::Queue& queue) const {
  if (is_empty(extent)) return;
  const std::uint32_t word = element_bytes == 1   ? (value & 0xff) * 0x01010101
                             : element_bytes == 2 ? (value & 0xffff) * 0x00010001
                                                  : value;
  require(allocation_at(to.address) != nullptr);
  fill_values(to, word, extent);
  messages::Move move = move_of(to, extent);
  // The card fills the host's memory over the link, which takes as long as a copy to it.
  move.fills = !allocation_at(to.address)->on_host();
  (move.fills ? move.to : move.from) = to.address;
  send(move, queue);
}

Work copying(const Place& to, const Place& from, const Extent& extent, int kind) {
  require(kind >= host_to_host && kind <= any_direction, Status::invalid_direction);
  if (!is_empty(extent)) {
    device_end(to, extent), device_end(from, extent);
    // The card reaches pinned memory too, but no other of the host's.
    require(allocation_at(to.address) != nullptr || (kind != host_to_device && kind != device_to_device));
    require(allocation_at(from.address) != nullptr || (kind != device_to_host && kind != device_to_device));
  }
  return CopyWork{to, from, extent, kind};
}

Work filling(const Place& to, std::uint32_t value, size_t element_bytes, const Extent& extent) {
  require(element_bytes == 1 || element_bytes == 2 || element_bytes == 4);
  if (!is_empty(extent)) {
    require(allocation_at(to.address) != nullptr && to.address % element_bytes == 0);
    require(extent.height == 1 || extent.width <= to.pitch_bytes);
    device_end(to, extent);
  }
  return FillWork{to, value, element_bytes, extent};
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
  const auto* copy = work.target<CopyWork>();
  const bool within_card = copy != nullptr && is_on_card(copy->to) && is_on_card(copy->from);
  within_card ? refuse_in_capture(stream_of(nullptr)) : wait_for(nullptr);
}

}  // namespace roofcast::runtime
