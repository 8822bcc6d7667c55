// These functions make small changes to a block's program.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "roofcast/workload/workload.hpp"

namespace roofcast::advice {

using AddressMap = std::function<std::int64_t(std::int64_t address)>;

/// Gives each placement of the access what `change` makes of its threads' addresses.
void change_addresses(BlockClass& block, Access& access, const std::function<Pattern(Pattern addresses)>& change);

/// Does the same, address by address.
void map_addresses(BlockClass& block, Access& access, const AddressMap& map);

/// The active threads take consecutive elements, in thread order.
Pattern consecutive(Pattern addresses, int width_bytes);

/// Returns whether, in each warp, all active lanes have one address.
bool warps_agree(const Pattern& pattern);

/// Returns whether the lanes lie at so many distances from each other that they must follow data.
bool is_irregular(const Pattern& pattern);

/// Returns the distances from one run of a warp's lanes to the next, commonest first. Within a run, neighbours lie at
/// most `least_bytes` apart.
std::vector<std::int64_t> lane_strides(const Pattern& pattern, std::int64_t least_bytes);

/// Holds where an access's bytes begin and end, over all its executions in one block.
struct Extent {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};
Extent extent_of(const BlockClass& block, int operation);

bool has_idiom(const Workload& workload, Idiom idiom);

/// Returns whether it is a barrier, or takes values from other lanes.
bool exchanges_values(const Operation& operation);

/// Takes an operation out. What it waited for is still waited for, because later ones rely on that.
void remove(Operation& operation);

/// Puts `count` arithmetic instructions in the place of each execution.
void replace_with(Operation& operation, Pipe pipe, float count = 1);

/// Returns the access, moved to shared memory. Its addresses stay.
Access in_shared_memory(Access access);

/// Adds a memory operation at the program's end, outside all loops, for the warps that the pattern has lanes in.
void append_access(BlockClass& block, Operation operation, Access access, Pattern pattern);

/// Adds at the program's end `count` sums by shuffles, each over this many values.
void append_shuffle_sum(BlockClass& block, double values, float count, std::uint32_t warp_mask);

/// Drops the accesses and patterns that edits have left unused, and joins equal patterns.
void tidy(BlockClass& block);

inline std::int64_t shared_bytes_of(const Resources& resources) {
  return resources.static_shared_bytes + resources.dynamic_shared_bytes;
}

}  // namespace roofcast::advice
