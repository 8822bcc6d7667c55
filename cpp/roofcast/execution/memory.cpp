// Loads, stores and atomics in all of the memories. Each address is taken as a generic one, and leads to an area.
#include <algorithm>
#include <atomic>
#include <cstring>

#include "roofcast/execution/handlers.hpp"
#include "roofcast/execution/warp.hpp"
#include "roofcast/sass/decode/windows.hpp"

namespace roofcast::execution {
namespace {

/// Addresses whose bytes lie side by side in the host's memory.
struct Area {
  u64 address = 0;
  u64 bytes = 0;
  std::byte* data = nullptr;
  u64 lane_stride_bytes = 0;  ///< of local memory, where each lane has its own
  int segment = -1;
  bool writable = true;
};

Area bank_area(Setting& setting, int bank, u64 address) {
  return {address, setting.banks[bank].size(), reinterpret_cast<std::byte*>(setting.banks[bank].data()), 0, -1, false};
}

[[gnu::noinline]] Area generic_area(Warp& warp, u64 address, u32& last_segment) {
  Setting& setting = warp.core.setting;
  const u64 region = address >> sass::region_bits, start = sass::start_of(region);
  if (region == sass::shared_region) {
    const u64 rank = (address - start) / sass::shared_window_bytes;
    if (rank >= warp.block->cluster.size()) return {};
    std::vector<std::byte>& shared = warp.block->cluster[rank].shared;
    return {start + rank * sass::shared_window_bytes, shared.size(), shared.data()};
  }
  if (region == sass::local_region)
    return {start, warp.local.size() / warp_size, warp.local.data(), warp.local.size() / warp_size};
  if (region == sass::parameter_region) return bank_area(setting, 0, start);
  if (region == sass::workspace_region)
    return {start, sizeof setting.workspace, reinterpret_cast<std::byte*>(setting.workspace.data())};

  const std::vector<Segment>& segments = setting.launch.segments;
  const auto above = std::ranges::upper_bound(segments, address, {}, &Segment::address);
  if (above == segments.begin()) return {};
  const Segment& found = *std::prev(above);
  last_segment = static_cast<u32>(&found - segments.data());
  return {found.address, static_cast<u64>(found.bytes), found.data, 0, static_cast<int>(last_segment), found.writable};
}

Area area_of(Warp& warp, const WideRows& rows, u64 address) {
  const Window window = rows.form->window;
  if (window == Window::shared) return {0, warp.block->shared.size(), warp.block->shared.data()};
  if (window == Window::local)
    return {0, warp.local.size() / warp_size, warp.local.data(), warp.local.size() / warp_size};
  if (window == Window::constant) return bank_area(warp.core.setting, rows.form->bank, 0);
  const std::vector<Segment>& segments = warp.core.setting.launch.segments;
  u32& last = warp.core.last_segments[rows.instruction];
  if (last >= segments.size() || address - segments[last].address >= segments[last].bytes)
    return generic_area(warp, address, last);
  return {segments[last].address, static_cast<u64>(segments[last].bytes),
          segments[last].data,    0,
          static_cast<int>(last), segments[last].writable};
}

/// Returns the lanes that take part.
u32 find_addresses(const Operation& operation, Warp& warp, Addresses& __restrict addresses) {
  const WideRows& rows = *operation.wide;
  const sass::MemoryForm& form = *rows.form;
  const u32 *low = warp.row(rows.in[0]), *high = warp.row(rows.in[1]);
  const u32 *extra_low = warp.row(rows.in[2]), *extra_high = warp.row(rows.in[3]);
  const i64 offset = form.offset_bytes;
  if (form.window != Window::generic) {
    const u32 shift = form.shift, kept = sass::shared_window_bytes - 1;
    for (int lane = 0; lane < warp_size; ++lane)
      addresses[lane] = ((low[lane] << shift) + extra_low[lane] + static_cast<u32>(offset)) & kept;
  } else {
    for (int lane = 0; lane < warp_size; ++lane) addresses[lane] = (low[lane] | u64{high[lane]} << 32) + offset;
    if (rows.has_extra) {
      for (int lane = 0; lane < warp_size; ++lane) addresses[lane] += extra_low[lane] | u64{extra_high[lane]} << 32;
    }
  }
  const u32 lanes =
      warp.lanes_of(operation) & (rows.all_take_part ? ~0U : lanes_set_in(warp.row(rows.in[sass::address_inputs])));
  if (rows.observed && lanes != 0) [[unlikely]]
    warp.core.setting.options.observe({rows.instruction, form.access.width_bytes, lanes, addresses});
  return lanes;
}

/// Where some lanes' bytes lie. The other lanes are given the first one's place, so that all can be read.
struct Places {
  alignas(64) Addresses offsets;
  std::byte* data = nullptr;
  u64 lowest = 0;
  u64 highest = 0;
  u32 lanes = 0;
  bool side_by_side = false;
};

void find_places(const Addresses& addresses, const Area& area, u64 width_bytes, Places& places) {
  static constexpr auto wide_lane_bits = [] {
    Addresses bits{};
    std::ranges::copy(sass::lane_bits, bits.begin());
    return bits;
  }();
  const u64 lanes = places.lanes, start = area.address, first = addresses[std::countr_zero(lanes)] - start;
  u64 lowest = first, highest = first, misfit = 0, expected = first;
  for (int lane = 0; lane < warp_size; ++lane, expected += width_bytes) {
    const u64 own = addresses[lane] - start, offset = (wide_lane_bits[lane] & lanes) != 0 ? own : first;
    places.offsets[lane] = offset;
    lowest = std::min(lowest, offset), highest = std::max(highest, offset);
    misfit |= offset ^ expected;
  }
  places.lowest = lowest, places.highest = highest, places.side_by_side = misfit == 0;
}

[[gnu::noinline]] u32 lanes_within(const Addresses& addresses, u32 lanes, const Area& area, u64 width_bytes) {
  u32 within = 0;
  for_each_lane(lanes, [&](int lane) {
    const u64 offset = addresses[lane] - area.address;
    within |= u32{offset < area.bytes && offset + width_bytes <= area.bytes} << lane;
  });
  return within;
}

[[gnu::noinline]] void mark_written(std::byte* marks, const Places& places, u64 width_bytes) {
  if (places.side_by_side) return void(std::memset(marks + places.lowest, 1, width_bytes * warp_size));
  for_each_lane(places.lanes, [&](int lane) { std::memset(marks + places.offsets[lane], 1, width_bytes); });
}

/// Calls `serve(places)` for each area that the lanes reach, and returns the lanes that reached one.
template <class Serve>
u32 serve_lanes(const Operation& operation, Warp& warp, const Serve& serve) {
  const WideRows& rows = *operation.wide;
  const WideEffect::Kind kind = rows.effect->kind;
  const u64 width_bytes = rows.form->access.width_bytes;
  Outcome& outcome = warp.core.outcome;
  alignas(64) Addresses addresses;
  u32 served = 0;
  for (u32 rest = find_addresses(operation, warp, addresses); rest != 0;) {
    const u64 first = addresses[std::countr_zero(rest)];
    const Area area = area_of(warp, rows, first);
    if (first - area.address >= area.bytes || first - area.address + width_bytes > area.bytes) [[unlikely]] {
      if (rows.form->window == Window::generic) outcome.stray_address = std::max(outcome.stray_address, first);
      rest &= area.bytes == 0 && warp.core.setting.launch.segments.empty() ? 0 : rest - 1;
      continue;
    }
    Places places;
    for (places.lanes = rest;; places.lanes = lanes_within(addresses, rest, area, width_bytes)) {
      find_places(addresses, area, width_bytes, places);
      if (places.highest <= area.bytes - width_bytes) [[likely]]
        break;
    }
    rest &= ~places.lanes;
    if (kind != WideEffect::Kind::load && !area.writable) continue;
    if (area.segment >= 0) {
      const Touched touched{static_cast<i64>(places.lowest), static_cast<i64>(places.highest + width_bytes)};
      if (kind != WideEffect::Kind::store) outcome.read[area.segment].add(touched);
      if (kind != WideEffect::Kind::load) outcome.written[area.segment].add(touched);
      warp.core.progressed |= kind == WideEffect::Kind::store;
      if (std::byte* marks = warp.core.setting.launch.segments[area.segment].marks;
          marks != nullptr && kind != WideEffect::Kind::load)
        mark_written(marks, places, width_bytes);
    } else if (area.lane_stride_bytes != 0) {
      for (int lane = 0; lane < warp_size; ++lane) places.offsets[lane] += lane * area.lane_stride_bytes;
      places.highest += area.lane_stride_bytes, places.side_by_side = false;
    }
    places.data = area.data;
    serve(places);
    served |= places.lanes;
  }
  return served;
}

template <class Unit>
Unit unit_at(const std::byte* place) {
  Unit unit;
  std::memcpy(&unit, place, sizeof unit);
  return unit;
}

/// A lane's bytes are `Count` units, each of which is extended to a word.
template <class Unit, int Count>
const Operation* load_lanes(const Operation* operation, Warp& warp) {
  const WideRows& rows = *operation->wide;
  const u32 served = serve_lanes(*operation, warp, [&](const Places& places) {
    alignas(64) std::array<Words, Count> words;
    const auto gather = [&](const auto& place_of) {
      for (int lane = 0; lane < warp_size; ++lane) {
        for (int word = 0; word < Count; ++word)
          words[word][lane] = unit_at<Unit>(place_of(lane) + word * sizeof(Unit));
      }
    };
    const std::byte* const first = places.data + places.lowest;
    if (places.side_by_side) {
      gather([&](int lane) { return first + lane * sizeof(Unit) * Count; });
    } else if (places.lowest == places.highest) {
      for (int word = 0; word < Count; ++word) words[word].fill(unit_at<Unit>(first + word * sizeof(Unit)));
    } else {
      gather([&](int lane) { return places.data + places.offsets[lane]; });
    }
    for (int word = 0; word < Count; ++word) write_lanes(warp.row(rows.out[word]), words[word].data(), places.lanes);
  });
  if (const u32 unserved = warp.lanes_of(*operation) & ~served; unserved != 0) [[unlikely]] {
    for (const Row row : rows.out) write_lanes(warp.row(row), Words{}.data(), unserved);
  }
  return operation + 1;
}

template <class Unit, int Count>
const Operation* store_lanes(const Operation* operation, Warp& warp) {
  std::array<const u32*, Count> words;
  for (int word = 0; word < Count; ++word) words[word] = warp.row(operation->wide->in[sass::address_inputs + 1 + word]);
  serve_lanes(*operation, warp, [&](const Places& places) {
    alignas(64) std::array<std::array<Unit, Count>, warp_size> units;
    for (int lane = 0; lane < warp_size; ++lane) {
      for (int word = 0; word < Count; ++word) units[lane][word] = static_cast<Unit>(words[word][lane]);
    }
    if (places.side_by_side) return void(std::memcpy(places.data + places.lowest, units.data(), sizeof units));
    for_each_lane(places.lanes,
                  [&](int lane) { std::memcpy(places.data + places.offsets[lane], &units[lane], sizeof units[0]); });
  });
  return operation + 1;
}

template <class Unit>
Unit combine_at(std::byte* place, sass::AtomicFunction combine, u64 operand, u64 compared, Core& core) {
  Unit& unit = *reinterpret_cast<Unit*>(place - reinterpret_cast<std::uintptr_t>(place) % sizeof(Unit));
  Unit old = std::atomic_ref(unit).load(std::memory_order_relaxed);
  while (true) {
    const auto result = static_cast<Unit>(combine(old, operand, compared));
    if (result == old) return old;
    core.progressed = true;
    if (!core.setting.shares_cores) return unit = result, old;
    if (std::atomic_ref(unit).compare_exchange_weak(old, result, std::memory_order_relaxed)) return old;
  }
}

template <class Unit>
const Operation* combine_lanes(const Operation* operation, Warp& warp) {
  constexpr std::size_t words_per_unit = sizeof(Unit) / sizeof(u32);
  const WideRows& rows = *operation->wide;
  const std::size_t words = rows.out.size();
  const u32 served = serve_lanes(*operation, warp, [&](const Places& places) {
    for_each_lane(places.lanes, [&](int lane) {
      const auto input = [&](std::size_t word) {
        const Row* first = &rows.in[sass::address_inputs + word];
        return warp.row(first[0])[lane] | (words_per_unit == 2 ? u64{warp.row(first[1])[lane]} << 32 : 0);
      };
      std::array<u32, 4> olds{};
      for (std::size_t word = 0; word < words; word += words_per_unit) {
        const Unit old = combine_at<Unit>(places.data + places.offsets[lane] + word * sizeof(u32), rows.form->atomic,
                                          input(word), input(words + word), warp.core);
        std::memcpy(&olds.at(word), &old, sizeof old);
      }
      for (std::size_t word = 0; word < words; ++word) warp.row(rows.out[word])[lane] = olds[word];
    });
  });
  for (const Row row : rows.out) write_lanes(warp.row(row), Words{}.data(), warp.lanes_of(*operation) & ~served);
  return operation + 1;
}

const Operation* only_observe(const Operation* operation, Warp& warp) {
  alignas(64) Addresses addresses;
  find_addresses(*operation, warp, addresses);
  return operation + 1;
}

template <class Unit, int Count>
Handler transfer_handler(bool loads) {
  return loads ? sass::Vectorised<load_lanes<Unit, Count>>::widest()
               : sass::Vectorised<store_lanes<std::make_unsigned_t<Unit>, Count>>::widest();
}

}  // namespace

Handler memory_handler(const WideRows& rows, bool address_only) {
  if (address_only) return sass::Vectorised<only_observe>::widest();
  if (rows.effect->kind == WideEffect::Kind::atomic) {
    return rows.effect->atomic_bytes == sizeof(u64) ? sass::Vectorised<combine_lanes<u64>>::widest()
                                                    : sass::Vectorised<combine_lanes<u32>>::widest();
  }
  const bool loads = rows.effect->kind == WideEffect::Kind::load, extends = rows.form->sign_extends;
  switch (rows.form->access.width_bytes) {
    case 1:
      return extends ? transfer_handler<std::int8_t, 1>(loads) : transfer_handler<std::uint8_t, 1>(loads);
    case 2:
      return extends ? transfer_handler<std::int16_t, 1>(loads) : transfer_handler<std::uint16_t, 1>(loads);
    case 4:
      return transfer_handler<u32, 1>(loads);
    case 8:
      return transfer_handler<u32, 2>(loads);
    case 16:
      return transfer_handler<u32, 4>(loads);
    default:
      return transfer_handler<u32, 8>(loads);
  }
}

bool read_memory(Warp& warp, int lane, u64 address, std::span<std::byte> bytes) {
  u32 ignored = 0;
  const Area area = generic_area(warp, address, ignored);
  const u64 offset = address - area.address;
  if (offset >= area.bytes || bytes.size() > area.bytes - offset) return false;
  std::memcpy(bytes.data(), area.data + offset + lane * area.lane_stride_bytes, bytes.size());
  return true;
}

}  // namespace roofcast::execution
