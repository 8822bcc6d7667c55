#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "roofcast/device/link.hpp"

namespace roofcast {

enum class CopyDirection : std::uint8_t { to_device, to_host };

/// `unified` migrates by page faults, and `prefetched` is unified memory moved by cudaMemPrefetchAsync.
enum class HostMemory : std::uint8_t { pinned, pageable, unified, prefetched };

std::string_view name_of(CopyDirection direction);
std::string_view name_of(HostMemory memory);
CopyDirection parse_copy_direction(std::string_view name);
HostMemory parse_host_memory(std::string_view name);

/// Describes one copy that the host waits for.
struct Transfer {
  std::string link;
  std::string link_title;
  CopyDirection direction = CopyDirection::to_device;
  HostMemory memory = HostMemory::pinned;
  double bytes = 0;
  double seconds = 0;
  double bytes_per_second = 0;  ///< The rate is taken over the whole time.
  double latency_seconds = 0;
  double peak_bytes_per_second = 0;
  double half_rate_bytes = 0;            ///< A copy of this size reaches half of the peak.
  std::vector<std::string> assumptions;  ///< They say where the figures come from.
};

/// Throws unless `bytes` is positive and finite.
Transfer transfer(const Link& link, double bytes, CopyDirection direction, HostMemory memory);

/// Describes the copies around a kernel. Either size may be 0.
struct Copies {
  double to_device_bytes = 0;
  double to_host_bytes = 0;
  HostMemory memory = HostMemory::pinned;
  bool overlapped = false;  ///< The work is cut into chunks, and streams copy some while others run.
};

struct CopiedRun {
  double seconds = 0;  ///< Copies and kernel together take this long.
  double kernel_seconds = 0;
  double to_device_seconds = 0;  ///< This and the next are each timed as one copy.
  double to_host_seconds = 0;
  int chunks = 1;  ///< This number of chunks is the best.
  std::vector<std::string> assumptions;
};

CopiedRun with_copies(double kernel_seconds, const Link& link, const Copies& copies);

}  // namespace roofcast
