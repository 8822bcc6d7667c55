#include "roofcast/analysis/warp_access.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "roofcast/analysis/request.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/expression/expression.hpp"

namespace roofcast {
namespace {

using WarpAddresses = std::array<std::int64_t, warp_size>;

constexpr std::int64_t farthest_index = std::int64_t{1} << 48;

/// Rounds down, so that a[-1] lies in the sector before a[0].
std::int64_t unit_holding(std::int64_t address, std::int64_t unit_bytes) {
  return (address - (address & (unit_bytes - 1))) / unit_bytes;
}

void check_query(const WarpAccessQuery& query) {
  check_lane_width(query.width_bytes);
  if (query.indices.size() != warp_size)
    fail("a warp has {} lanes, and {} indices were given", warp_size, query.indices.size());
  if (std::count(query.indices.begin(), query.indices.end(), std::nullopt) == warp_size) fail("no lane is active");
  const auto too_far = [](std::optional<std::int64_t> value) {
    return value && (*value > farthest_index || *value < -farthest_index);
  };
  if (std::any_of(query.indices.begin(), query.indices.end(), too_far) || too_far(query.offset_bytes)) {
    fail("indices and the offset must lie within 2^48 of zero");
  }
  if (query.offset_bytes % query.width_bytes != 0) {
    fail(
        "an offset of {} bytes misaligns a {}-byte access, which faults on the GPU: use a multiple of the width, or a "
        "narrower type",
        query.offset_bytes, query.width_bytes);
  }
  if (query.space == Space::constant && query.direction != Direction::load)
    fail("a kernel can only load constant memory");
  if (query.space == Space::local && query.direction == Direction::atomic) fail("local memory has no atomics");
}

/// Local memory interleaves the lanes' words, so that a warp that uses one index reads one line.
WarpAddresses addresses_of(const WarpAccessQuery& query) {
  WarpAddresses addresses{};
  for (int lane = 0; lane < warp_size; ++lane) {
    const std::optional<std::int64_t>& index = query.indices[lane];
    const std::int64_t own = query.offset_bytes + index.value_or(0) * query.width_bytes;
    const std::int64_t interleaved =
        (unit_holding(own, bank_bytes) * warp_size + lane) * bank_bytes + (own & (bank_bytes - 1));
    addresses[lane] = !index ? inactive_lane : query.space == Space::local ? interleaved : own;
  }
  return addresses;
}

std::vector<LanePlace> places_of(const WarpAccessQuery& query, const WarpAddresses& addresses) {
  std::vector<LanePlace> places;
  for (int lane = 0; lane < warp_size; ++lane) {
    const std::int64_t address = addresses[lane];
    if (address == inactive_lane) continue;
    places.push_back({lane, query.indices[lane].value_or(0), address, unit_holding(address, sector_bytes),
                      unit_holding(address, line_bytes),
                      static_cast<int>(unit_holding(address, bank_bytes) & (bank_count - 1))});
  }
  return places;
}

/// Returns the position of `value` in `seen`, to which it is added if it is new or may not be shared.
int turn_of(std::int64_t value, std::vector<std::int64_t>& seen, bool shareable) {
  const auto turn = (shareable ? std::find(seen.begin(), seen.end(), value) : seen.end()) - seen.begin();
  if (turn == std::ssize(seen)) seen.push_back(value);
  return static_cast<int>(turn);
}

std::string cached_finding(const WarpAccess& access) {
  if (access.sectors == access.ideal_sectors) return "Coalesced: no fewer sectors could hold these bytes.";
  if (access.query.space == Space::local) {
    return "Local memory coalesces only when all lanes use the same index, and whole words. Use one index for the "
           "warp, or move the array to shared memory.";
  }
  const auto [lowest, highest] = std::minmax_element(
      access.lanes.begin(), access.lanes.end(),
      [](const LanePlace& first, const LanePlace& second) { return first.address < second.address; });
  if (highest->address + access.query.width_bytes - lowest->address == access.useful_bytes) {
    return formatted("Contiguous, but it starts {} bytes into a sector. Align the array, or pad its rows, to {} bytes.",
                     lowest->address & (sector_bytes - 1), sector_bytes);
  }
  return formatted(
      "The lanes use {} of the {} bytes moved. Let neighbouring lanes take neighbouring elements, or "
      "reorder the data in shared memory.",
      access.useful_bytes, access.sectors * sector_bytes);
}

void count_cached(WarpAccess& access, const WarpAddresses& addresses) {
  const WarpAccessQuery& query = access.query;
  const bool local = query.space == Space::local;
  const int width_bytes = local ? std::min(query.width_bytes, bank_bytes) : query.width_bytes;
  // Each word lies in lines of its own, arranged as the first.
  const int words = query.width_bytes / width_bytes;
  const CacheRequest request = cache_request(addresses, width_bytes, query.direction);
  access.word_stride_bytes = local ? line_bytes : bank_bytes;
  access.useful_bytes = words * request.useful_bytes;
  access.sectors = words * request.sectors;
  access.ideal_sectors = words * static_cast<int>(ceil_div(request.useful_bytes, sector_bytes));
  access.partial_sectors = words * request.partial_sectors;
  access.lines = words * request.lines;
  access.wavefronts = words * std::max(request.tag_wavefronts, request.data_wavefronts);
  access.ideal_wavefronts = words * ideal_shared_wavefronts(addresses, width_bytes, Direction::store);
  access.efficiency = static_cast<double>(access.useful_bytes) / (access.sectors * sector_bytes);
  access.finding = cached_finding(access);
}

void count_shared(WarpAccess& access, const WarpAddresses& addresses) {
  const WarpAccessQuery& query = access.query;
  const int group_lanes = shared_group_lanes(addresses, query.width_bytes, query.direction);
  std::map<std::pair<int, int>, std::vector<std::int64_t>> lines_by_group_and_bank;
  int group = 0;
  int first_wavefront = 0;
  for (LanePlace& place : access.lanes) {
    if (std::exchange(group, place.lane / group_lanes) != place.lane / group_lanes) first_wavefront = access.wavefronts;
    place.wavefront = first_wavefront + turn_of(place.line, lines_by_group_and_bank[{group, place.bank}],
                                                query.direction != Direction::atomic);
    access.wavefronts = std::max(access.wavefronts, place.wavefront + 1);
  }
  access.ideal_wavefronts = ideal_shared_wavefronts(addresses, query.width_bytes, query.direction);
  access.efficiency = static_cast<double>(access.ideal_wavefronts) / access.wavefronts;
  access.finding =
      access.wavefronts == access.ideal_wavefronts
          ? "No bank conflict."
          : formatted(
                "Bank conflicts are {:.3g}-way: lanes ask one bank for different words. Pad the rows, or swizzle the "
                "index, so that they fall on different banks.",
                1 / access.efficiency);
}

void count_constant(WarpAccess& access) {
  std::vector<std::int64_t> seen;
  for (LanePlace& place : access.lanes) place.wavefront = turn_of(place.address, seen, true);
  access.wavefronts = static_cast<int>(seen.size());
  access.ideal_wavefronts = 1;
  access.efficiency = 1.0 / access.wavefronts;
  access.finding = access.wavefronts == 1 ? "One address, broadcast to all lanes."
                                          : "Constant memory serves one address at a time. Keep data that lanes index "
                                            "differently in shared or global memory.";
}

double cycles_on(const SmPaths& sm, const WarpAccess& access) {
  if (access.query.space == Space::constant) return access.wavefronts * sm.constant_address_cycles;
  if (access.query.space != Space::shared) return std::max<double>(access.wavefronts, sm.global_interval_cycles);
  const double pass_cycles = access.query.direction == Direction::atomic ? sm.shared_atomic_cycles : 1;
  return std::max(access.wavefronts * pass_cycles, sm.shared_interval_cycles);
}

Dim3 block_of(const IndexExpression& expression) {
  for (const char* name : {"threadIdx.y", "threadIdx.z"}) {
    const bool reads = (expression.index + expression.active).find(name) != std::string::npos;
    if (reads && !expression.block) fail("{} depends on the block's shape: give the block too, as in 16x16", name);
  }
  const Dim3 block = expression.block.value_or(Dim3{warp_size});
  if (std::min({block.x, block.y, block.z}) < 1 || std::max({block.x, block.y, block.z}) > max_block_threads ||
      block.count() > max_block_threads) {
    fail("a block has 1 to {} threads, not {} x {} x {}", max_block_threads, block.x, block.y, block.z);
  }
  return block;
}

}  // namespace

LaneIndices lane_indices(const IndexExpression& expression) {
  const Dim3 block = block_of(expression);
  if (expression.warp < 0 || expression.warp >= ceil_div(block.count(), warp_size)) {
    fail("a block of {} threads has no warp {}: give the block's size too", block.count(), expression.warp);
  }
  const std::int64_t first = expression.warp * warp_size;
  const std::int64_t threads = std::min(first + warp_size, block.count());
  const auto values_of = [&](const std::string& text) {
    return evaluate_per_thread(text, block, threads, expression.constants);
  };
  const bool guarded = !expression.active.empty();
  const std::vector<std::int64_t> active = values_of(guarded ? expression.active : "1");
  // As in the kernel, a thread that fails the condition does not evaluate the index, which may divide by zero there.
  const std::vector<std::int64_t> values =
      values_of(guarded ? formatted("({}) ? ({}) : 0", expression.active, expression.index) : expression.index);
  LaneIndices indices(warp_size);
  for (std::int64_t thread = first; thread < threads; ++thread) {
    if (active[thread] != 0) indices[thread - first] = values[thread];
  }
  return indices;
}

Space parse_access_space(std::string_view name) {
  std::vector<std::string> names;
  for (const Space space : {Space::global, Space::local, Space::shared, Space::constant}) {
    if (lower_case(name) == name_of(space)) return space;
    names.emplace_back(name_of(space));
  }
  fail("unknown memory space '{}': {}", name, suggestion(name, names));
}

Direction access_direction(bool store, bool atomic) {
  if (store && atomic) fail("an access is a store or an atomic, not both");
  if (atomic) return Direction::atomic;
  return store ? Direction::store : Direction::load;
}

WarpAccess warp_access(const WarpAccessQuery& query, const std::optional<Device>& device) {
  check_query(query);
  const WarpAddresses addresses = addresses_of(query);
  WarpAccess access{query, places_of(query, addresses)};
  access.useful_bytes = distinct_addresses(addresses) * query.width_bytes;
  access.broadcast_lanes = static_cast<int>(access.lanes.size()) - distinct_addresses(addresses);
  if (query.space == Space::shared) {
    count_shared(access, addresses);
  } else if (query.space == Space::constant) {
    count_constant(access);
  } else {
    count_cached(access, addresses);
  }
  if (device) access.cycles = cycles_on(device->sm, access);
  return access;
}

}  // namespace roofcast
