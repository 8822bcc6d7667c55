// This file runs loads, stores and atomics in all of the memories. The lanes of an access are served in groups, each of
// which lies in one area and differs only in the low words of its addresses. Nearly always one group holds them all.
#include <algorithm>
#include <atomic>
#include <cstring>

#include "roofcast/execution/areas.hpp"
#include "roofcast/execution/handlers.hpp"
#include "roofcast/sass/decode/windows.hpp"

namespace roofcast::execution {
namespace {

/// Each lane's address is a base plus its low word.
struct LaneAddresses {
  LaneAddresses(const WideRows& rows, const Warp& warp) : rows_(rows), warp_(warp) {
    const sass::MemoryForm& form = *rows.form;
    const u32 *own = warp.row(rows.in[0]), *extra = warp.row(rows.in[2]);
    const bool generic = form.window == Window::generic;
    const u32 shift = form.shift, added = generic ? 0 : ~0U, offset = form.offset_bytes;
    const u32 kept = generic || form.access.multicast ? ~0U : sass::shared_window_bytes - 1;
    for (int lane = 0; lane < warp_size; ++lane)
      low[lane] = ((own[lane] << shift) + ((extra[lane] + offset) & added)) & kept;
  }

  [[nodiscard]] u64 base_of(int lane) const {
    if (rows_.form->window != Window::generic) return 0;
    const auto word = [&](int input) { return u64{warp_.row(rows_.in[input])[lane]}; };
    return ((word(1) + word(3)) << 32) + word(2) + rows_.form->offset_bytes;
  }

  /// Returns those of the lanes that have the same base as one of them.
  [[nodiscard]] u32 sharing_base(u32 lanes, int first) const {
    if (rows_.form->window != Window::generic) return lanes;
    for (int input = 1; input < (rows_.has_extra ? sass::address_inputs : 2); ++input)
      lanes &= sass::lanes_equal_to(warp_.row(rows_.in[input]), warp_.row(rows_.in[input])[first]);
    return lanes;
  }

  alignas(64) Words low;

 private:
  const WideRows& rows_;
  const Warp& warp_;
};

[[gnu::noinline]] void observe_lanes(const WideRows& rows, const Warp& warp, u32 lanes) {
  const LaneAddresses parts(rows, warp);
  Addresses addresses{};
  for_each_lane(lanes, [&](int lane) { addresses[lane] = parts.base_of(lane) + parts.low[lane]; });
  warp.core.setting.options.observe({rows.instruction, rows.form->access.width_bytes, lanes, addresses});
}

u32 lanes_taking_part(const Operation& operation, const Warp& warp) {
  const WideRows& rows = *operation.wide;
  const u32 lanes =
      warp.lanes_of(operation) & (rows.all_take_part ? ~0U : lanes_set_in(warp.row(rows.in[sass::address_inputs])));
  if (rows.observed && lanes != 0) [[unlikely]]
    observe_lanes(rows, warp, lanes);
  return lanes;
}

/// Says where a group's bytes lie.
struct Places {
  enum class Pattern : std::uint8_t { scattered, side_by_side, same };

  alignas(64) Words offsets;  ///< They count from `data`. The other lanes are given a place that can be read too.
  std::byte* data = nullptr;  ///< If they lie side by side, this is the place of lane 0, which may be no member.
  u32 lanes = 0;
  Pattern pattern = Pattern::scattered;
};

[[gnu::noinline]] u32 lanes_within(const Words& low, u64 base, u32 lanes, const Area& area, u64 width_bytes) {
  u32 within = 0;
  for_each_lane(lanes, [&](int lane) { within |= u32{area.holds(base + low[lane], width_bytes)} << lane; });
  return within;
}

[[gnu::noinline]] void mark_written(std::byte* marks, const Places& places, u64 width_bytes) {
  if (places.pattern == Places::Pattern::side_by_side && places.lanes == ~0U)
    return void(std::memset(marks, 1, width_bytes * warp_size));
  for_each_lane(places.lanes, [&](int lane) { std::memset(marks + places.offsets[lane], 1, width_bytes); });
}

/// Returns the offsets in the area that the group's bytes span, and drops the lanes that lie outside it.
std::pair<u64, u64> find_places(const Words& low, u64 base, const Area& area, u32 width_bytes, Places& places) {
  const u32 first_lane = std::countr_zero(places.lanes), first = low[first_lane],
            start = first - first_lane * width_bytes;
  const u64 origin = base - area.address;
  for (u32 lane = 0; lane < warp_size; ++lane) places.offsets[lane] = low[lane] - lane * width_bytes;
  const bool side_by_side = (places.lanes & ~sass::lanes_equal_to(places.offsets.data(), start)) == 0;
  if (side_by_side && area.lane_stride_bytes == 0 && start <= first && start + warp_size * width_bytes > start &&
      area.holds(base + start, u64{warp_size} * width_bytes)) {
    for (u32 lane = 0; lane < warp_size; ++lane) places.offsets[lane] = lane * width_bytes;
    places.data = area.data + (origin + start), places.pattern = Places::Pattern::side_by_side;
    return {origin + first, origin + start + u64{width_bytes} * std::bit_width(places.lanes)};
  }
  for (;; places.lanes = lanes_within(low, base, places.lanes, area, width_bytes)) {
    u32 lowest = first, highest = first;
    for (int lane = 0; lane < warp_size; ++lane) {
      const u32 own = first ^ ((first ^ low[lane]) & (0 - u32{(sass::lane_bits[lane] & places.lanes) != 0}));
      places.offsets[lane] = own, lowest = std::min(lowest, own), highest = std::max(highest, own);
    }
    if (!area.holds(base + lowest, u64{highest - lowest} + width_bytes)) [[unlikely]]
      continue;
    for (u32 lane = 0; lane < warp_size; ++lane) places.offsets[lane] += lane * area.lane_stride_bytes - lowest;
    places.data = area.data + (origin + lowest);
    places.pattern =
        lowest == highest && area.lane_stride_bytes == 0 ? Places::Pattern::same : Places::Pattern::scattered;
    return {origin + lowest, origin + highest + width_bytes};
  }
}

/// Calls `serve(places)` for each group, and returns the lanes that reached an area.
template <class Serve>
u32 serve_lanes(const Operation& operation, Warp& warp, u32 width_bytes, const Serve& serve) {
  const WideRows& rows = *operation.wide;
  const WideEffect::Kind kind = rows.effect->kind;
  u32 served = 0, rest = lanes_taking_part(operation, warp);
  for (const LaneAddresses addresses(rows, warp); rest != 0;) {
    const int first_lane = std::countr_zero(rest);
    const u64 base = addresses.base_of(first_lane), first = base + addresses.low[first_lane];
    const Area area = area_of(warp, rows, first);
    if (!area.holds(first, width_bytes)) [[unlikely]] {
      u64& stray_address = warp.core.outcome.stray_address;
      if (rows.form->window == Window::generic) stray_address = std::max(stray_address, first);
      rest &= area.bytes == 0 && warp.core.setting.launch.segments.empty() ? 0 : rest - 1;
      continue;
    }
    Places places;
    places.lanes = addresses.sharing_base(rest, first_lane);
    const auto [begin, end] = find_places(addresses.low, base, area, width_bytes, places);
    rest &= ~places.lanes;
    if (kind != WideEffect::Kind::load && !area.writable) continue;
    if (area.segment >= 0) {
      if (std::byte* marks = note_touched(warp.core, area.segment, kind, begin, end))
        mark_written(marks + (places.data - area.data), places, width_bytes);
    }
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
  constexpr u32 width_bytes = sizeof(Unit) * Count;
  const WideRows& rows = *operation->wide;
  const u32 served = serve_lanes(*operation, warp, width_bytes, [&](const Places& places) {
    alignas(64) std::array<Words, Count> words;
    const auto read = [&](const std::byte* data) {
      for (std::size_t lane = 0; lane < warp_size; ++lane) {
#pragma GCC unroll 8
        for (int word = 0; word < Count; ++word)
          // NOLINTNEXTLINE(bugprone-signed-char-misuse): a signed load extends its sign.
          words[word][lane] = unit_at<Unit>(data + lane * width_bytes + word * sizeof(Unit));
      }
    };
    if (places.pattern == Places::Pattern::side_by_side) {
      read(places.data);
    } else if (places.pattern == Places::Pattern::same) {
      for (int word = 0; word < Count; ++word) words[word].fill(unit_at<Unit>(places.data + word * sizeof(Unit)));
    } else {
      alignas(64) std::array<std::byte, warp_size * width_bytes> gathered;
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < warp_size; ++lane)
        std::memcpy(&gathered[lane * width_bytes], places.data + places.offsets[lane], width_bytes);
      read(gathered.data());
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
  serve_lanes(*operation, warp, sizeof(Unit) * Count, [&](const Places& places) {
    alignas(64) std::array<std::array<Unit, Count>, warp_size> units;
    for (int lane = 0; lane < warp_size; ++lane) {
#pragma GCC unroll 8
      for (int word = 0; word < Count; ++word) units[lane][word] = static_cast<Unit>(words[word][lane]);
    }
    if (places.pattern == Places::Pattern::side_by_side && places.lanes == ~0U)
      return void(std::memcpy(places.data, units.data(), sizeof units));
    std::byte* const data = places.data;
    // Where lanes store to one place, a card keeps the lowest one's value. Programs rely on it after a shuffled sum.
    for (u32 rest = places.lanes; rest != 0;) {
      const int lane = std::bit_width(rest) - 1;
      rest ^= 1U << lane;
      std::memcpy(data + places.offsets[lane], &units[lane], sizeof units[0]);
    }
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
  constexpr std::size_t words_per_unit = sass::words_of<Unit>;
  const WideRows& rows = *operation->wide;
  const std::size_t words = rows.out.size();
  const u32 served = serve_lanes(*operation, warp, words * sizeof(u32), [&](const Places& places) {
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
  lanes_taking_part(*operation, warp);
  return operation + 1;
}

/// Runs either half of a bulk copy.
template <bool AddressOnly>
const Operation* copy_in_bulk(const Operation* operation, Warp& warp) {
  const WideRows& rows = *operation->wide;
  const LaneAddresses addresses(rows, warp);
  for_each_lane(warp.lanes_of(*operation), [&](int lane) {
    const u32 bytes = warp.row(rows.in[sass::address_inputs])[lane];
    if (bytes == 0) return;
    std::byte* const place = reach_bytes(warp, rows, addresses.base_of(lane) + addresses.low[lane], bytes, AddressOnly);
    std::vector<std::byte>& copied = warp.core.bulk_bytes;
    if (rows.effect->kind == WideEffect::Kind::load) copied.assign(place, place + (place == nullptr ? 0 : bytes));
    copied.resize(bytes);
    if (rows.effect->kind == WideEffect::Kind::store && place != nullptr) std::ranges::copy(copied, place);
  });
  return operation + 1;
}

template <class Unit, int Count>
Handler transfer_handler(bool loads) {
  return loads ? sass::Vectorised<load_lanes<Unit, Count>>::widest()
               : sass::Vectorised<store_lanes<std::make_unsigned_t<Unit>, Count>>::widest();
}

}  // namespace

Handler memory_handler(const WideRows& rows, bool address_only) {
  if (rows.form->window == Window::texture) return texture_handler(address_only);
  if (rows.form->access.bulk) return address_only ? copy_in_bulk<true> : copy_in_bulk<false>;
  if (address_only) return only_observe;
  if (rows.effect->kind == WideEffect::Kind::atomic) {
    return rows.effect->atomic_bytes == sizeof(u64) ? combine_lanes<u64>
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
      return loads ? load_lanes<u32, 8> : store_lanes<u32, 8>;
  }
}

}  // namespace roofcast::execution
