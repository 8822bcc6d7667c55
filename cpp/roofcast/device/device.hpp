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

struct Provenance;  // It says where each figure comes from; see provenance.hpp.

/// Counts thread results per cycle and SM. A paired half-precision instruction is one result.
struct Lanes {
  double fp32 = 0;
  double integer = 0;
  double integer_multiply = 0;
  double fp16 = 0;
  double fp64 = 0;
  double special = 0;
  double shuffle = 0;
  double texture = 0;           ///< These fetches are unfiltered.
  double texture_filtered = 0;  ///< These are bilinear fetches of 32-bit texels.
  double bf16 = 0;
};

/// Rates are dense flops per cycle and SM, by TensorType, and 0 where the card has no such instruction.
struct TensorRates {
  double f16 = 0;
  double f16_f32 = 0;
  double tf32 = 0;
  double f64 = 0;
  double i8 = 0;
  double f8 = 0;
  double f8_f32 = 0;
  double mma_share = 0;  ///< Per-warp mma reaches this part of them, which is below 1 where the peak needs wgmma.
};

/// Counts the cycles from issue until a dependent instruction can issue, on an idle card.
struct Latencies {
  double arithmetic = 0;
  double fp64 = 0;
  double special = 0;
  double special_register = 0;
  double shuffle = 0;
  double tensor = 0;      ///< The instruction is mma m16n8k16.
  double warp_group = 0;  ///< A wgmma and its wait take this beyond the time that it holds the pipe.
  double branch = 0;      ///< A taken branch adds this to its encoded stall.
  double barrier = 0;     ///< The block has one warp.
  double shared = 0;
  double constant = 0;
  double constant_miss = 0;  ///< The load misses the first constant cache and hits the second.
  double texture = 0;        ///< The fetch hits L1.
  double l1 = 0;
  double l2 = 0;    ///< It is the mean over the slices, for data that fits one partition.
  double dram = 0;  ///< It is the mean over the channels.
};

/// Describes the paths inside an SM and from it to L2.
struct SmPaths {
  double shared_interval_cycles = 0;  ///< Two warps' shared accesses are at least this far apart.
  double global_interval_cycles = 0;  ///< Global and local accesses that hit L1 are at least this far apart.
  double barrier_warp_cycles = 0;     ///< Each further warp adds this to a barrier.
  /// One pass takes this long, and lanes on one bank or address take a pass each.
  double shared_atomic_cycles = 0;
  /// A shared float atomic is a compare-and-swap loop, and each round takes this long.
  double shared_retry_cycles = 0;
  double instruction_cache_bytes = 0;
  /// All warps together fetch at this rate from code that overflows that cache.
  double instruction_fetches_per_cycle = 0;
  double constant_address_cycles = 0;  ///< Each distinct address of a warp's constant load takes this long.
  double constant_cache_bytes = 0;
  double l2_read_bytes_per_cycle = 0;  ///< One SM alone can draw this much.
  double l2_write_bytes_per_cycle = 0;
  double pass_cycles = 1;  ///< A pass through the banks of L1 and shared memory takes this long.
};

/// Rates are for the whole card, per SM cycle. A request is what one warp asks of one 128-byte line.
struct L2Cache {
  double bytes = 0;
  double partitions = 0;  ///< Each keeps its own copy of what its SMs read.
  double read_bytes_per_cycle = 0;
  double write_bytes_per_cycle = 0;
  double read_requests_per_cycle = 0;   ///< Each reads one sector.
  double write_requests_per_cycle = 0;  ///< Each writes one whole sector.
  double partial_writes_per_cycle = 0;  ///< Each writes part of one sector.
  double atomic_sectors_per_cycle = 0;  ///< The sectors lie on different lines.
  double atomic_line_cycles = 0;        ///< Two atomics on one line are this far apart.
  double atomic_address_cycles = 0;     ///< Two floating-point atomics on one address are this far apart.
  double merging_sms = 0;               ///< So many neighbours' simultaneous reads of a sector become one.
  double queue_cycles = 0;              ///< At utilisation u, latency grows by this times u / (1 - u).
};

/// Efficiencies are shares of the datasheet bandwidth, with more than enough requests in flight.
struct Dram {
  double bytes = 0;
  double bytes_per_second = 0;
  double read_efficiency = 0;
  double write_efficiency = 0;
  double copy_efficiency = 0;       ///< Reads and writes are equal in amount.
  double scattered_efficiency = 0;  ///< Reads fall at random places, and each counts as access_bytes.
  double ecc = 0;           ///< It is 1 where a partly written sector must be read to renew its check bits, else 0.
  double access_bytes = 0;  ///< One access moves at least this much.
  double queue_cycles = 0;  ///< At utilisation u, latency grows by this times u / (1 - u).
  double write_drain_cycles = 0;  ///< Latency also grows by this times the share of the time spent writing.
  double reported_bytes = 0;      ///< The driver reports this much of `bytes`; see memory.hpp.
};

struct Dispatch {
  double launch_seconds = 0;         ///< Empty kernels replayed from a graph are this far apart.
  double stream_launch_seconds = 0;  ///< Empty kernels queued in a stream are this far apart.
  double event_launch_seconds = 0;   ///< Two events round an empty kernel are this far apart.
  double blocks_per_cycle = 0;       ///< The whole card starts at most this many.
  double turnover_cycles = 0;        ///< A one-warp block's successor runs this long after its end.
  double warp_start_cycles = 0;      ///< Each further warp of the block adds this to the turnover.
  double profiled_seconds = 0;       ///< A profiler counts this part of a launch's gap in the kernel's duration.
};

/// Each thread block cluster runs within one group of SMs (a GPC).
struct Clusters {
  double max_blocks = 1;      ///< The largest cluster has this many, and so a group has as many SMs.
  double sm_share = 1;        ///< This share of the SMs takes clusters of more than two blocks.
  double blocks_per_sm = 1;   ///< Such a launch has at most this many resident.
  double latency_cycles = 0;  ///< A load from another block's shared memory takes this long.
  double sector_cycles = 0;   ///< One sector holds an SM's link to the others this long.
};

struct Clocks {
  double boost_mhz = 0;        ///< The datasheet states its peaks at this clock.
  double sustained_mhz = 0;    ///< The card holds this under ordinary load.
  double fp32_load_mhz = 0;    ///< This holds with the FP32 pipe full, where power limits the card.
  double tensor_load_mhz = 0;  ///< This holds with the tensor pipe full, on random data.
};

/// Describes one card. docs/devices.md explains its file, whose tables and keys are these members.
struct Device {
  std::string name;   ///< The name is short, as in "a100".
  std::string title;  ///< A title reads like "A100 SXM4 80 GB".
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
