#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "roofcast/device/architecture.hpp"

// A Device is one card's figures. A Figure names one of them and bounds it, and the Provenance says where each value
// comes from. Device files are layers, from the architecture to the card, which a DeviceDraft applies in turn; the
// catalog holds the built-in ones.
namespace roofcast {

struct Provenance;  // where each figure comes from; see provenance.hpp

/// Thread results per cycle and SM. A paired half-precision instruction is one result.
struct Lanes {
  double fp32 = 0;
  double integer = 0;
  double integer_multiply = 0;
  double fp16 = 0;
  double fp64 = 0;
  double special = 0;
  double shuffle = 0;
  double texture = 0;           ///< unfiltered fetches
  double texture_filtered = 0;  ///< bilinear fetches of 32-bit texels
  double bf16 = 0;
};

/// Dense flops per cycle and SM, by TensorType; 0 where the card has no such instruction.
struct TensorRates {
  double f16 = 0;
  double f16_f32 = 0;
  double tf32 = 0;
  double f64 = 0;
  double i8 = 0;
  double f8 = 0;
  double f8_f32 = 0;
  double mma_share = 0;  ///< the part of these that per-warp mma reaches; below 1 where the peak needs wgmma
};

/// Cycles from issue until a dependent instruction can issue, on an idle card.
struct Latencies {
  double arithmetic = 0;
  double fp64 = 0;
  double special = 0;
  double special_register = 0;
  double shuffle = 0;
  double tensor = 0;      ///< mma m16n8k16
  double warp_group = 0;  ///< of a wgmma and its wait, beyond the time that it holds the pipe
  double branch = 0;      ///< of a taken branch, beyond its encoded stall
  double barrier = 0;     ///< of a block of one warp
  double shared = 0;
  double constant = 0;
  double constant_miss = 0;  ///< a miss in the first constant cache that hits the second
  double texture = 0;        ///< a hit in L1
  double l1 = 0;
  double l2 = 0;    ///< mean over the slices, for data that fits one partition
  double dram = 0;  ///< mean over the channels
};

/// The paths inside an SM and from it to L2.
struct SmPaths {
  double shared_interval_cycles = 0;  ///< the least time between two warps' shared accesses
  double global_interval_cycles = 0;  ///< the same for global and local accesses that hit L1
  double barrier_warp_cycles = 0;     ///< what each further warp adds to a barrier
  double shared_atomic_cycles = 0;    ///< per pass; lanes on one bank or address take a pass each
  double shared_retry_cycles = 0;     ///< per round of a compare-and-swap loop, which a shared float atomic is
  double instruction_cache_bytes = 0;
  double instruction_fetches_per_cycle = 0;  ///< by all warps, from code that overflows that cache
  double constant_address_cycles = 0;        ///< per distinct address of a warp's constant load
  double constant_cache_bytes = 0;
  double l2_read_bytes_per_cycle = 0;  ///< what one SM alone can draw
  double l2_write_bytes_per_cycle = 0;
  double pass_cycles = 1;  ///< per pass through the banks of L1 and shared memory
};

/// Rates are for the whole card, per SM cycle. A request is what one warp asks of one 128-byte line.
struct L2Cache {
  double bytes = 0;
  double partitions = 0;  ///< each keeps its own copy of what its SMs read
  double read_bytes_per_cycle = 0;
  double write_bytes_per_cycle = 0;
  double read_requests_per_cycle = 0;   ///< of one sector each
  double write_requests_per_cycle = 0;  ///< of one whole sector each
  double partial_writes_per_cycle = 0;  ///< requests that write part of one sector
  double atomic_sectors_per_cycle = 0;  ///< on different lines
  double atomic_line_cycles = 0;        ///< between two atomics on one line
  double atomic_address_cycles = 0;     ///< between two floating-point atomics on one address
  double merging_sms = 0;               ///< neighbours whose simultaneous reads of a sector become one
  double queue_cycles = 0;              ///< at utilisation u, latency grows by this times u / (1 - u)
};

/// Efficiencies are shares of the datasheet bandwidth, with more than enough requests in flight.
struct Dram {
  double bytes = 0;
  double bytes_per_second = 0;
  double read_efficiency = 0;
  double write_efficiency = 0;
  double copy_efficiency = 0;       ///< equal reads and writes
  double scattered_efficiency = 0;  ///< reads at random places, counting access_bytes for each
  double ecc = 0;                   ///< 1 where a partly written sector must be read to renew its check bits, else 0
  double access_bytes = 0;          ///< the least that one access moves
  double queue_cycles = 0;          ///< at utilisation u, latency grows by this times u / (1 - u)
  double write_drain_cycles = 0;    ///< and by this times the share of the time spent writing
  double reported_bytes = 0;        ///< what the driver reports of `bytes`; see memory.hpp
};

struct Dispatch {
  double launch_seconds = 0;         ///< between empty kernels replayed from a graph
  double stream_launch_seconds = 0;  ///< between empty kernels queued in a stream
  double event_launch_seconds = 0;   ///< between two events round an empty kernel
  double blocks_per_cycle = 0;       ///< the most that the whole card starts
  double turnover_cycles = 0;        ///< from a one-warp block's end until its successor runs
  double warp_start_cycles = 0;      ///< what each further warp of the block adds to that
  double profiled_seconds = 0;       ///< the part of a launch's gap that a profiler counts in the kernel's duration
};

/// Thread block clusters, each of which runs within one group of SMs (a GPC).
struct Clusters {
  double max_blocks = 1;      ///< the largest cluster, and so the SMs of a group
  double sm_share = 1;        ///< of the SMs, those that take clusters of more than two blocks
  double blocks_per_sm = 1;   ///< the most resident blocks of such a launch
  double latency_cycles = 0;  ///< of a load from another block's shared memory
  double sector_cycles = 0;   ///< for which one sector holds an SM's link to the others
};

struct Clocks {
  double boost_mhz = 0;        ///< the datasheet's, at which it states its peaks
  double sustained_mhz = 0;    ///< under ordinary load
  double fp32_load_mhz = 0;    ///< with the FP32 pipe full, where power limits the card
  double tensor_load_mhz = 0;  ///< with the tensor pipe full, on random data
};

/// One card. docs/devices.md describes its file, whose tables and keys are these members.
struct Device {
  std::string name;   ///< short, as in "a100"
  std::string title;  ///< as in "A100 SXM4 80 GB"
  std::vector<std::string> aliases;
  std::string host_link;
  int sm_count = 0;
  Architecture architecture;
  Clocks clock;
  Lanes lanes;
  TensorRates tensor;
  Latencies latency_cycles;
  SmPaths sm;
  L2Cache l2;
  Dram dram;
  Dispatch dispatch;
  std::shared_ptr<const Provenance> provenance;
  Clusters cluster;
};

}  // namespace roofcast
