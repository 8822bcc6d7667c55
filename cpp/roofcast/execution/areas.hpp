#pragma once

#include "roofcast/execution/warp.hpp"

namespace roofcast::execution {

/// The bytes at these addresses lie side by side in the host's memory.
struct Area {
  u64 address = 0;
  u64 bytes = 0;
  std::byte* data = nullptr;
  u32 lane_stride_bytes = 0;  ///< This applies to local memory, where each lane has its own.
  int segment = -1;
  bool writable = true;

  [[nodiscard]] bool holds(u64 first, u64 count) const {
    return first - address < bytes && first - address + count <= bytes;
  }
};

/// Finds where a generic address leads. The area may end before it.
Area generic_area(Warp& warp, u64 address, u32& last_segment);
Area cluster_area(const Warp& warp, u64 shared_address);

inline Area local_area(Warp& warp, u64 address) {
  const auto bytes = static_cast<u32>(warp.local.size() / warp_size);
  return {address, bytes, warp.local.data(), bytes};
}

inline Area bank_area(Setting& setting, int bank, u64 address) {
  return {address, setting.banks[bank].size(), reinterpret_cast<std::byte*>(setting.banks[bank].data()), 0, -1, false};
}

inline Area segment_area(const Segment& segment, u32 index) {
  return {segment.address, static_cast<u64>(segment.bytes), segment.data, 0, static_cast<int>(index), segment.writable};
}

/// Finds where an instruction's address leads.
inline Area area_of(Warp& warp, const WideRows& rows, u64 address) {
  const Window window = rows.form->window;
  if (window == Window::shared && rows.form->access.multicast) return cluster_area(warp, address);
  if (window == Window::shared) return {0, warp.block->shared.size(), warp.block->shared.data()};
  if (window == Window::local) return local_area(warp, 0);
  if (window == Window::constant) return bank_area(warp.core.setting, rows.form->bank, 0);
  const std::vector<Segment>& segments = warp.core.setting.launch.segments;
  u32& last = warp.core.last_segments[rows.instruction];
  if (last < segments.size() && address - segments[last].address < segments[last].bytes)
    return segment_area(segments[last], last);
  return generic_area(warp, address, last);
}

/// Notes the hull of an access to a segment. Returns the segment's marks if the access must set them.
inline std::byte* note_touched(Core& core, int segment, WideEffect::Kind kind, u64 begin, u64 end) {
  const Touched touched{static_cast<i64>(begin), static_cast<i64>(end)};
  if (kind != WideEffect::Kind::store) core.outcome.read[segment].add(touched);
  if (kind == WideEffect::Kind::load) return nullptr;
  core.outcome.written[segment].add(touched);
  core.progressed |= kind == WideEffect::Kind::store;
  return core.setting.launch.segments[segment].marks;
}

/// Notes an access by one lane to any number of bytes, and returns where they lie, or null if it cannot be made.
std::byte* reach_bytes(Warp& warp, const WideRows& rows, u64 address, u64 bytes, bool address_only);

/// Copies bytes at a generic address, as one lane sees them. Returns false if there is no such memory.
bool read_memory(Warp& warp, int lane, u64 address, std::span<std::byte> bytes);

}  // namespace roofcast::execution
