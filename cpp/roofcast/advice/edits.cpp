#include "roofcast/advice/edits.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "roofcast/workload/program.hpp"

namespace roofcast::advice {
namespace {

Pattern shifted(Pattern pattern, std::int64_t bytes) {
  for (std::int64_t& offset : pattern) offset += offset == inactive_lane ? 0 : bytes;
  return pattern;
}

template <class SomeAccess, class Visit>
void for_each_placement(SomeAccess& access, Visit visit) {
  visit(access.first);
  for (auto& sample : access.samples) visit(sample);
}

}  // namespace

void change_addresses(BlockClass& block, Access& access, const std::function<Pattern(Pattern)>& change) {
  constexpr std::ptrdiff_t recent_patterns = 8;  // Neighbouring accesses mostly end up with the same one.
  for_each_placement(access, [&](Placement& placement) {
    Pattern addresses = change(shifted(block.patterns[placement.pattern], placement.base_bytes));
    const auto active = std::find_if(addresses.begin(), addresses.end(), [](auto at) { return at != inactive_lane; });
    placement.base_bytes = active == addresses.end() ? 0 : *active;
    Pattern pattern = shifted(std::move(addresses), -placement.base_bytes);
    auto& patterns = block.patterns;
    const auto twin =
        std::find(patterns.end() - std::min(recent_patterns, std::ssize(patterns)), patterns.end(), pattern);
    placement.pattern = static_cast<int>(twin - patterns.begin());
    if (twin == patterns.end()) patterns.push_back(std::move(pattern));
  });
}

void map_addresses(BlockClass& block, Access& access, const AddressMap& map) {
  change_addresses(block, access, [&](Pattern addresses) {
    for (std::int64_t& address : addresses) address = address == inactive_lane ? address : map(address);
    return addresses;
  });
}

Pattern consecutive(Pattern addresses, int width_bytes) {
  std::int64_t next = 0;
  for (std::int64_t& address : addresses) {
    if (address != inactive_lane) address = std::exchange(next, next + width_bytes);
  }
  return addresses;
}

bool warps_agree(const Pattern& pattern) { return lane_strides(pattern, 0).empty(); }

bool is_irregular(const Pattern& pattern) {
  constexpr std::size_t most_regular_strides = 8;
  return lane_strides(pattern, 0).size() > most_regular_strides;
}

std::vector<std::int64_t> lane_strides(const Pattern& pattern, std::int64_t least_bytes) {
  std::map<std::int64_t, int> counts;
  std::int64_t previous = inactive_lane;
  std::int64_t run_start = 0;
  for (std::size_t thread = 0; thread < pattern.size(); ++thread) {
    const std::int64_t address = pattern[thread];
    if (thread % warp_size == 0) previous = inactive_lane;
    if (address == inactive_lane) continue;
    if (previous == inactive_lane) {
      run_start = address;
    } else if (std::abs(address - previous) > least_bytes) {
      const std::int64_t stride = std::abs(address - std::exchange(run_start, address));
      if (stride > least_bytes) ++counts[stride];
    }
    previous = address;
  }
  std::vector<std::int64_t> strides;
  strides.reserve(counts.size());
  for (const auto& [stride, count] : counts) strides.push_back(stride);
  std::stable_sort(strides.begin(), strides.end(), [&](auto left, auto right) { return counts[left] > counts[right]; });
  return strides;
}

Extent extent_of(const BlockClass& block, int operation) {
  constexpr double farthest_bytes = 1e15;
  const Access& access = block.accesses[block.operations[operation].access];
  Extent extent{std::numeric_limits<std::int64_t>::max(), inactive_lane};
  const auto cover = [&](const Placement& placement) {
    for (const std::int64_t offset : block.patterns[placement.pattern]) {
      if (offset == inactive_lane) continue;
      const std::int64_t address = placement.base_bytes + offset;
      extent = {std::min(extent.begin, address), std::max(extent.end, address + access.width_bytes)};
    }
  };
  const auto repeat = [&](double count, std::int64_t stride_bytes) {
    const double reach = (std::max(1.0, std::ceil(count)) - 1) * static_cast<double>(stride_bytes);
    (reach < 0 ? extent.begin : extent.end) += std::llround(std::clamp(reach, -farthest_bytes, farthest_bytes));
  };
  cover(access.first);
  if (access.scatter_bytes > 0)
    extent = {access.scatter_start_bytes, access.scatter_start_bytes + access.scatter_bytes};
  if (extent.begin > extent.end) return {};
  const std::vector<double> trips = trips_around(block, operation);
  for (std::size_t level = 0; level < std::min(trips.size(), access.loop_strides_bytes.size()); ++level) {
    repeat(trips[level], access.loop_strides_bytes[level]);
  }
  for (const Placement& sample : access.samples) cover(sample);
  for (const Step& step : access.run_steps) repeat(static_cast<double>(step.count), step.stride_bytes);
  return extent;
}

bool has_idiom(const Workload& workload, Idiom idiom) {
  return std::any_of(workload.classes.begin(), workload.classes.end(), [&](const BlockClass& block) {
    return std::any_of(block.operations.begin(), block.operations.end(),
                       [&](const Operation& operation) { return operation.idiom == idiom; });
  });
}

bool exchanges_values(const Operation& operation) {
  return operation.control == Control::barrier || operation.pipe == Pipe::shuffle || operation.pipe == Pipe::match ||
         operation.pipe == Pipe::tensor;
}

void remove(Operation& operation) { replace_with(operation, Pipe::control, 0); }

void replace_with(Operation& operation, Pipe pipe, float count) {
  operation = {.pipe = pipe,
               .interleaved = operation.interleaved,
               .waits = operation.waits,
               .counted_token = operation.counted_token,
               .outstanding = operation.outstanding,
               .warp_mask = operation.warp_mask,
               .active_lanes = operation.active_lanes,
               .count = operation.count * count,
               .site = operation.site};
}

Access in_shared_memory(Access access) {
  access.space = Space::shared;
  access.buffer = -1;
  access.block_steps.clear();
  access.scatter_bytes = 0;
  return access;
}

void append_access(BlockClass& block, Operation operation, Access access, Pattern pattern) {
  operation.warp_mask = 0;
  for (std::size_t thread = 0; thread < pattern.size(); ++thread) {
    if (pattern[thread] != inactive_lane) operation.warp_mask |= 1U << (thread / warp_size);
  }
  operation.pipe = Pipe::memory;
  operation.access = static_cast<int>(block.accesses.size());
  access.first.pattern = static_cast<int>(block.patterns.size());
  block.operations.push_back(operation);
  block.accesses.push_back(std::move(access));
  block.patterns.push_back(std::move(pattern));
}

void append_shuffle_sum(BlockClass& block, double values, float count, std::uint32_t warp_mask) {
  const auto steps = static_cast<float>(std::ceil(std::log2(std::max(1.0, values)))) * count;
  if (steps == 0) return;
  block.operations.push_back({.pipe = Pipe::shuffle, .warp_mask = warp_mask, .count = steps, .chains = 1});
  block.operations.push_back({.pipe = Pipe::fp32, .warp_mask = warp_mask, .count = steps});
}

void tidy(BlockClass& block) {
  std::vector<Access> accesses;
  std::vector<Pattern> patterns;
  std::map<Pattern, int> known;
  std::vector<int> renumbered(block.patterns.size(), -1);
  for (Operation& operation : block.operations) {
    if (operation.access < 0) continue;
    accesses.push_back(std::move(block.accesses[operation.access]));
    operation.access = static_cast<int>(accesses.size()) - 1;
    for_each_placement(accesses.back(), [&](Placement& placement) {
      int& number = renumbered[placement.pattern];
      if (number < 0) {
        const auto [entry, added] = known.try_emplace(block.patterns[placement.pattern], patterns.size());
        if (added) patterns.push_back(entry->first);
        number = entry->second;
      }
      placement.pattern = number;
    });
  }
  block.accesses = std::move(accesses);
  block.patterns = std::move(patterns);
}

}  // namespace roofcast::advice
