#include "roofcast/execution/areas.hpp"

#include <cstring>

#include "roofcast/sass/decode/driver_bank.hpp"
#include "roofcast/sass/decode/windows.hpp"

namespace roofcast::execution {

[[gnu::noinline]] Area cluster_area(const Warp& warp, u64 shared_address) {
  const u64 rank = shared_address / sass::shared_window_bytes;
  if (rank >= warp.block->cluster.size()) return {};
  std::vector<std::byte>& shared = warp.block->cluster[rank].shared;
  return {rank * sass::shared_window_bytes, shared.size(), shared.data()};
}

[[gnu::noinline]] Area generic_area(Warp& warp, u64 address, u32& last_segment) {
  Setting& setting = warp.core.setting;
  const u64 region = address >> sass::region_bits, start = sass::start_of(region);
  if (region == sass::shared_region) {
    Area area = cluster_area(warp, address - start);
    area.address += start;
    return area;
  }
  if (region == sass::local_region) return local_area(warp, start);
  if (region == sass::parameter_region) return bank_area(setting, 0, start);
  if (region == sass::constant_region) return bank_area(setting, sass::variable_bank, start);
  if (region == sass::workspace_region)
    return {start, sizeof setting.workspace, reinterpret_cast<std::byte*>(setting.workspace.data())};

  const std::vector<Segment>& segments = setting.launch.segments;
  const auto above = std::ranges::upper_bound(segments, address, {}, &Segment::address);
  if (above == segments.begin()) return {};
  last_segment = static_cast<u32>(above - segments.begin() - 1);
  return segment_area(segments[last_segment], last_segment);
}

std::byte* reach_bytes(Warp& warp, const WideRows& rows, u64 address, u64 bytes, bool address_only) {
  Core& core = warp.core;
  if (rows.observed) [[unlikely]]
    core.setting.options.observe({rows.instruction, static_cast<int>(bytes), 1, Addresses{address}});
  if (address_only) return nullptr;
  const Area area = area_of(warp, rows, address);
  if (!area.holds(address, bytes)) {
    if (is_global(*rows.form)) core.outcome.stray_address = std::max(core.outcome.stray_address, address);
    return nullptr;
  }
  if (rows.effect->kind != WideEffect::Kind::load && !area.writable) return nullptr;
  const u64 offset = address - area.address;
  if (area.segment >= 0) {
    if (std::byte* marks = note_touched(core, area.segment, rows.effect->kind, offset, offset + bytes))
      std::memset(marks + offset, 1, bytes);
  }
  return area.data + offset;
}

bool read_memory(Warp& warp, int lane, u64 address, std::span<std::byte> bytes) {
  u32 ignored = 0;
  const Area area = generic_area(warp, address, ignored);
  if (!area.holds(address, bytes.size())) return false;
  std::memcpy(bytes.data(), area.data + (address - area.address) + u64{area.lane_stride_bytes} * lane, bytes.size());
  return true;
}

}  // namespace roofcast::execution
