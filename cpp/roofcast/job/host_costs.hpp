// This is what CUDA's calls cost the host. The stand-in charges them, and the schedule in timing/ adds the waits.
//
// All were measured with CUDA 13.0 on an H200 with a Xeon host in a virtual machine. The program and its output lie in
// tests/validation/development/host, and each comment names the lines.
#pragma once

#include <cstddef>

namespace roofcast::host_costs {

inline constexpr double launch_seconds = 4.5e-6;       ///< The lines that launch kernels range from 3.2 to 6.5 us.
inline constexpr double copy_seconds = 1.7e-6;         ///< See up_async_pinned and down_async_pinned.
inline constexpr double event_seconds = 0.3e-6;        ///< See record_untimed and record_and_stream_wait.
inline constexpr double timestamp_seconds = 1.1e-6;    ///< This is what record_timed takes beyond that.
inline constexpr double wait_seconds = 0.5e-6;         ///< See idle_stream_wait and idle_query.
inline constexpr double library_call_seconds = 13e-6;  ///< See gemm_f32 and gemm_f16. An axpy costs a launch.
inline constexpr double graph_seconds = 1.4e-6;        ///< See graph_1 to graph_1000, also for the next.
inline constexpr double graph_node_seconds = 3.3e-9;

/// See malloc and free. An allocation below the size of a large page shares one that the driver has mapped already.
inline constexpr std::size_t large_page_bytes = 2 << 20;
inline constexpr double small_allocation_seconds = 2.5e-6;
inline constexpr double large_allocation_seconds = 70e-6;
/// See malloc_host and free_host.
inline constexpr double pinning_seconds_per_byte = 0.52e-9;
inline constexpr double unpinning_seconds_per_byte = 0.11e-9;

/// A wait for work ends so long after the work and its gap. See spin_40000_cycles_wait less spin_40000_cycles.
inline constexpr double round_trip_seconds = 3.6e-6;

/// Each stream holds so many launches and copies that have not ended. The host then waits for room. See queue_depth.
inline constexpr std::size_t queue_depth = 1021;

}  // namespace roofcast::host_costs
