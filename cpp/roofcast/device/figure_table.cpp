#include <array>

#include "roofcast/base/geometry.hpp"
#include "roofcast/device/figures.hpp"

namespace roofcast {
namespace {

// The ranges are wide enough for any card or what-if, and narrow enough to catch a wrong unit and to keep the model
// finite.
constexpr FigureRange few{1, 1024};
constexpr FigureRange many{1, 1 << 24};
constexpr FigureRange granule{1, 4096, true};
constexpr FigureRange on_chip{0, 1 << 26};
constexpr FigureRange capacity{1024, 1e15};
constexpr FigureRange clock_range{10, 1e5};
constexpr FigureRange rate{1e-4, 1e7};
constexpr FigureRange rate_or_none{0, 1e7};
constexpr FigureRange delay{0.01, 1e6};
constexpr FigureRange delay_or_none{0, 1e6};
constexpr FigureRange share{0.01, 1};
constexpr FigureRange interval{0, 1e-2};

// A figure's key is its member's path, so that the two cannot drift apart.
#define FIGURE(path, unit, ...)                                                                   \
  Figure {                                                                                        \
    #path, [](Device& device) -> Figure::Member { return &device.path; }, Unit::unit, __VA_ARGS__ \
  }

// clang-format off
constexpr std::array figure_table{
    FIGURE(sm_count, none, {1, 16384}, "SMs"),

    FIGURE(architecture.compute_capability, none, {70, 999}, "as in sm_90"),
    FIGURE(architecture.schedulers, none, {1, 16, true}, "warp schedulers per SM"),
    FIGURE(architecture.threads_per_sm, none, {32, 16384}, "resident threads"),
    FIGURE(architecture.threads_per_block, none, {warp_size, max_block_threads}, "the largest block"),
    FIGURE(architecture.blocks_per_sm, none, few, "resident blocks"),
    FIGURE(architecture.barriers_per_sm, none, {0, 1024}, "named barriers; 0 where they do not limit"),
    FIGURE(architecture.registers_per_sm, none, {1024, 1 << 24}, "32-bit registers"),
    FIGURE(architecture.registers_per_block, none, many, "the most for one block"),
    FIGURE(architecture.registers_per_thread, none, few, "the most for one thread"),
    FIGURE(architecture.register_allocation_unit, none, granule, "a warp's registers are a multiple of this"),
    FIGURE(architecture.l1_and_shared_bytes, bytes, on_chip, "L1 and shared memory together, per SM"),
    FIGURE(architecture.shared_per_sm_bytes, bytes, on_chip, "the largest carve-out"),
    FIGURE(architecture.shared_per_block_bytes, bytes, on_chip, "per block, without opting in"),
    FIGURE(architecture.shared_opt_in_bytes, bytes, on_chip, "per block, after opting in"),
    FIGURE(architecture.shared_reserved_bytes, bytes, on_chip, "what the driver adds to each block"),
    FIGURE(architecture.shared_allocation_bytes, bytes, granule, "a block's share is a multiple of this"),

    FIGURE(clock.boost_mhz, megahertz, clock_range, "the datasheet's clock"),
    FIGURE(clock.sustained_mhz, megahertz, clock_range, "under ordinary load", "clock.boost_mhz"),
    FIGURE(clock.fp32_load_mhz, megahertz, clock_range, "with the FP32 pipe full", "clock.sustained_mhz"),
    FIGURE(clock.tensor_load_mhz, megahertz, clock_range, "with the tensor pipe full", "clock.fp32_load_mhz"),

    FIGURE(lanes.fp32, none, rate, "FP32 results per cycle and SM"),
    FIGURE(lanes.integer, none, rate, "adds, logic and shifts per cycle and SM"),
    FIGURE(lanes.integer_multiply, none, rate, "multiply-adds per cycle and SM"),
    FIGURE(lanes.fp16, none, rate, "FP16 pairs per cycle and SM"),
    FIGURE(lanes.bf16, none, rate, "BF16 pairs per cycle and SM", "lanes.fp16"),
    FIGURE(lanes.fp64, none, rate, "FP64 results per cycle and SM"),
    FIGURE(lanes.special, none, rate, "special functions per cycle and SM"),
    FIGURE(lanes.shuffle, none, rate, "shuffled values per cycle and SM"),
    FIGURE(lanes.texture, none, rate, "unfiltered fetches per cycle and SM"),
    FIGURE(lanes.texture_filtered, none, rate, "bilinear fetches per cycle and SM"),

    FIGURE(tensor.f16, none, rate_or_none, "FP16 flops per cycle and SM"),
    FIGURE(tensor.f16_f32, none, rate_or_none, "the same for FP16 or BF16 with FP32 sums"),
    FIGURE(tensor.tf32, none, rate_or_none, "the same for TF32"),
    FIGURE(tensor.f64, none, rate_or_none, "the same for FP64"),
    FIGURE(tensor.i8, none, rate_or_none, "the same for INT8"),
    FIGURE(tensor.f8, none, rate_or_none, "the same for FP8 with FP16 sums"),
    FIGURE(tensor.f8_f32, none, rate_or_none, "the same for FP8 with FP32 sums"),
    FIGURE(tensor.mma_share, none, share, "the part of these that per-warp mma reaches"),

    FIGURE(latency_cycles.arithmetic, none, delay, "FP32 and integer arithmetic"),
    FIGURE(latency_cycles.fp64, none, delay, "FP64 arithmetic"),
    FIGURE(latency_cycles.special, none, delay, "a special function"),
    FIGURE(latency_cycles.special_register, none, delay, "reading a thread or block index"),
    FIGURE(latency_cycles.shuffle, none, delay, "a warp shuffle"),
    FIGURE(latency_cycles.tensor, none, delay, "mma m16n8k16"),
    FIGURE(latency_cycles.warp_group, none, delay_or_none, "wgmma and its wait, beyond its pipe time"),
    FIGURE(latency_cycles.branch, none, delay_or_none, "a taken branch, beyond its encoded stall"),
    FIGURE(latency_cycles.barrier, none, delay_or_none, "a barrier of one warp"),
    FIGURE(latency_cycles.shared, none, delay, "a shared load"),
    FIGURE(latency_cycles.constant, none, delay, "a constant load that hits"),
    FIGURE(latency_cycles.constant_miss, none, delay, "one that hits the second constant cache"),
    FIGURE(latency_cycles.texture, none, delay, "a texture fetch that hits L1"),
    FIGURE(latency_cycles.l1, none, delay, "a load that hits L1"),
    FIGURE(latency_cycles.l2, none, delay, "a load that hits L2"),
    FIGURE(latency_cycles.dram, none, delay, "a load from DRAM"),

    FIGURE(sm.shared_interval_cycles, none, delay, "between two warps' shared accesses"),
    FIGURE(sm.global_interval_cycles, none, delay, "between two warps' accesses to L1"),
    FIGURE(sm.pass_cycles, none, delay, "per pass through the banks of L1 and shared memory", "", 1),
    FIGURE(sm.barrier_warp_cycles, none, delay_or_none, "what each further warp adds to a barrier"),
    FIGURE(sm.shared_atomic_cycles, none, delay, "per pass of a shared atomic"),
    FIGURE(sm.shared_retry_cycles, none, delay, "per round of a compare-and-swap loop"),
    FIGURE(sm.instruction_cache_bytes, bytes, many, "the code that runs at full rate"),
    FIGURE(sm.instruction_fetches_per_cycle, none, rate, "instructions per SM from longer code"),
    FIGURE(sm.constant_address_cycles, none, delay, "per distinct address of a constant load"),
    FIGURE(sm.constant_cache_bytes, bytes, many, "the first constant cache"),
    FIGURE(sm.l2_read_bytes_per_cycle, none, rate, "what one SM can read from L2"),
    FIGURE(sm.l2_write_bytes_per_cycle, none, rate, "what one SM can write to L2"),

    FIGURE(l2.bytes, bytes, capacity, "capacity"),
    FIGURE(l2.partitions, none, few, "parts that each keep a copy of what they read"),
    FIGURE(l2.read_bytes_per_cycle, none, rate, "read rate of the whole card"),
    FIGURE(l2.write_bytes_per_cycle, none, rate, "write rate of the whole card", "l2.read_bytes_per_cycle"),
    FIGURE(l2.read_requests_per_cycle, none, rate, "reads of one sector each", "l2.read_bytes_per_cycle"),
    FIGURE(l2.write_requests_per_cycle, none, rate, "writes of one sector each", "l2.write_bytes_per_cycle"),
    FIGURE(l2.partial_writes_per_cycle, none, rate, "writes of part of a sector", "l2.write_bytes_per_cycle"),
    FIGURE(l2.atomic_sectors_per_cycle, none, rate, "atomics on different lines", "l2.write_bytes_per_cycle"),
    FIGURE(l2.atomic_line_cycles, none, delay, "between two atomics on one line"),
    FIGURE(l2.atomic_address_cycles, none, delay, "between two floating-point atomics on one address"),
    FIGURE(l2.merging_sms, none, few, "SMs whose simultaneous reads of a sector become one"),
    FIGURE(l2.queue_cycles, none, delay_or_none, "latency added at half load"),

    FIGURE(dram.bytes, bytes, capacity, "capacity"),
    FIGURE(dram.reported_bytes, bytes, capacity, "what the driver reports of it", "dram.bytes"),
    FIGURE(dram.bytes_per_second, bytes_per_second, {1e8, 1e16}, "the datasheet's bandwidth"),
    FIGURE(dram.read_efficiency, none, share, "the share of it that reads reach"),
    FIGURE(dram.write_efficiency, none, share, "the share that writes reach"),
    FIGURE(dram.copy_efficiency, none, share, "the share that a copy reaches"),
    FIGURE(dram.scattered_efficiency, none, share, "the share that reads at random places reach"),
    FIGURE(dram.ecc, none, {0, 1}, "1 where a partial write must first read its sector"),
    FIGURE(dram.access_bytes, bytes, {32, 128, true}, "the least that one access moves"),
    FIGURE(dram.queue_cycles, none, delay_or_none, "latency added at half load"),
    FIGURE(dram.write_drain_cycles, none, delay_or_none, "latency added if all the time went to writes"),

    FIGURE(dispatch.launch_seconds, seconds, interval, "between empty kernels in a graph"),
    FIGURE(dispatch.stream_launch_seconds, seconds, interval, "between empty kernels in a stream"),
    FIGURE(dispatch.event_launch_seconds, seconds, interval, "between two events round an empty kernel"),
    FIGURE(dispatch.blocks_per_cycle, none, rate, "blocks that the whole card starts"),
    FIGURE(dispatch.turnover_cycles, none, delay_or_none, "from a block's end until its successor runs"),
    FIGURE(dispatch.warp_start_cycles, none, delay_or_none, "what each further warp adds to that"),
    FIGURE(dispatch.profiled_seconds, seconds, interval, "of the gap, what a profiler counts as the kernel's", "", 0.6e-6),

    FIGURE(cluster.max_blocks, none, few, "the largest cluster; 1 where there are none", "", 16),
    FIGURE(cluster.sm_share, none, share, "the SMs that take clusters of over two blocks", "", 0.94),
    FIGURE(cluster.blocks_per_sm, none, few, "resident blocks of a launch with clusters", "", 8),
    FIGURE(cluster.latency_cycles, none, delay, "a load from another block's shared memory", "", 184),
    FIGURE(cluster.sector_cycles, none, delay, "per sector between two SMs", "", 2),
};
// clang-format on

#undef FIGURE

}  // namespace

std::span<const Figure> figures() { return figure_table; }

}  // namespace roofcast
