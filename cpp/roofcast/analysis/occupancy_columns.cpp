#include "roofcast/analysis/occupancy_columns.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

namespace roofcast {
namespace {

struct LaunchAnswer {
  std::int16_t blocks = -1;  ///< It is -1 until it is known.
  std::int8_t limiter = 0;
  std::int32_t l1_bytes = 0;
};

template <std::size_t count>
LaunchAnswer tightest_of(const std::array<int, count>& limits, int most_blocks, std::int64_t l1_bytes = 0) {
  const auto tightest = std::min_element(limits.begin(), limits.end());
  return {static_cast<std::int16_t>(std::min(*tightest, most_blocks + 1)),
          static_cast<std::int8_t>(tightest - limits.begin()), static_cast<std::int32_t>(l1_bytes)};
}

LaunchAnswer answer_for(const Architecture& architecture, const LaunchAmounts& launch) {
  const Occupancy result = occupancy(architecture, launch.block_threads, checked_resources(launch));
  return tightest_of(result.limits.values(), architecture.blocks_per_sm, result.l1_bytes);
}

/// Remembers answers for launches that differ only in threads, registers and shared memory. The first two matter
/// through the blocks that they admit, and shared memory through its allocation units, so two small tables hold all.
class AnswerMemo {
 public:
  explicit AnswerMemo(const Architecture& architecture)
      : architecture_(architecture),
        unit_shift_(std::countr_zero(
            static_cast<std::uint64_t>(architecture.shared_allocation_bytes | architecture.shared_reserved_bytes |
                                       architecture.shared_per_sm_bytes | architecture.shared_per_block_bytes |
                                       architecture.shared_opt_in_bytes))),
        unit_count_(units_of(architecture.shared_per_sm_bytes) + 1) {}

  /// Tells whether setting the tables up costs less than they save.
  [[nodiscard]] bool pays_for(std::size_t launches) const {
    constexpr std::size_t entries_cleared_per_answer = 32;
    return shape_entries() + answer_entries() < launches * entries_cleared_per_answer;
  }

  void allocate() {
    by_shape_.resize(shape_entries());
    by_blocks_and_units_.resize(answer_entries());
  }

  LaunchAnswer answer(const LaunchAmounts& launch) {
    if (by_shape_.empty() || !in_tables(launch)) return answer_for(architecture_, launch);
    const std::int64_t warps = ceil_div(launch.block_threads, warp_size);
    LaunchAnswer& shape = by_shape_[warps * (architecture_.registers_per_thread + 1) + launch.registers];
    if (shape.blocks < 0) shape = shape_answer(launch);
    // The driver's carve-out treats the largest blocks apart.
    const int row = 2 * shape.blocks + static_cast<int>(launch.block_threads == architecture_.threads_per_block);
    LaunchAnswer& known =
        by_blocks_and_units_[row * unit_count_ + units_of(launch.static_shared_bytes + launch.dynamic_shared_bytes)];
    if (known.blocks < 0) known = answer_for(architecture_, launch);
    return {known.blocks, known.blocks == shape.blocks ? shape.limiter : known.limiter, known.l1_bytes};
  }

 private:
  [[nodiscard]] std::int64_t units_of(std::int64_t bytes) const { return -(-bytes >> unit_shift_); }
  [[nodiscard]] std::size_t answer_entries() const { return unit_count_ * 2 * (architecture_.blocks_per_sm + 2); }
  [[nodiscard]] std::size_t shape_entries() const {
    return (ceil_div(architecture_.threads_per_block, warp_size) + 1) * (architecture_.registers_per_thread + 1);
  }

  [[nodiscard]] bool in_tables(const LaunchAmounts& launch) const {
    return launch.block_threads >= 1 && launch.block_threads <= architecture_.threads_per_block &&
           (launch.registers | launch.static_shared_bytes | launch.dynamic_shared_bytes) >= 0 &&
           launch.registers <= architecture_.registers_per_thread &&
           launch.dynamic_shared_bytes <= architecture_.shared_per_sm_bytes - launch.static_shared_bytes;
  }

  [[nodiscard]] LaunchAnswer shape_answer(const LaunchAmounts& launch) const {
    const BlockLimits limits = occupancy(architecture_, launch.block_threads, checked_resources(launch)).limits;
    return tightest_of(std::array{limits.warps, limits.registers}, architecture_.blocks_per_sm);
  }

  const Architecture& architecture_;
  /// The unit is the largest power of two that divides every size at which the answer can change.
  int unit_shift_;
  std::int64_t unit_count_;
  std::vector<LaunchAnswer> by_shape_;
  std::vector<LaunchAnswer> by_blocks_and_units_;
};

}  // namespace

void occupancies(const Architecture& architecture, const LaunchColumns& launches, const OccupancyColumns& results) {
  const std::size_t count = results.blocks_per_sm.size();
  const bool same_settings =
      launches.carveout_percent.size() == 1 && launches.barriers.size() == 1 && launches.opt_in.size() == 1;
  AnswerMemo memo(architecture);
  if (same_settings && memo.pays_for(count)) memo.allocate();
  for (std::size_t row = 0; row < count; ++row) {
    const auto at = [row](std::span<const std::int64_t> column) { return column[column.size() == 1 ? 0 : row]; };
    const LaunchAmounts launch{at(launches.block_threads),
                               at(launches.registers),
                               at(launches.static_shared_bytes),
                               at(launches.dynamic_shared_bytes),
                               at(launches.carveout_percent),
                               at(launches.barriers),
                               at(launches.opt_in)};
    const LaunchAnswer answer = memo.answer(launch);
    results.blocks_per_sm[row] = answer.blocks;
    results.warps_per_sm[row] = static_cast<std::int32_t>(answer.blocks * ceil_div(launch.block_threads, warp_size));
    results.l1_bytes[row] = answer.l1_bytes;
    results.limiter[row] = answer.limiter;
  }
}

}  // namespace roofcast
