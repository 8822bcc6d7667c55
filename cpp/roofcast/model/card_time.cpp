#include "roofcast/model/card_time.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "roofcast/traffic/caches.hpp"

namespace roofcast {

double overlapped(std::initializer_list<double> times, double exponent) {
  assert(exponent > 0);
  const double longest = std::max(times);
  if (longest <= 0) return 0;
  double sum = 0;
  for (const double time : times) sum += std::pow(time / longest, exponent);
  return longest * std::pow(sum, 1 / exponent);
}

double dram_seconds(double read_bytes, double written_bytes, const Dram& dram) {
  const double turnaround = 2 / dram.copy_efficiency - 1 / dram.read_efficiency - 1 / dram.write_efficiency;
  return (read_bytes / dram.read_efficiency + written_bytes / dram.write_efficiency +
          turnaround * std::min(read_bytes, written_bytes)) /
         dram.bytes_per_second;
}

double l2_seconds(double read_bytes, double written_bytes, const L2Cache& l2, double clock_hz) {
  return overlapped({read_bytes / l2.read_bytes_per_cycle, written_bytes / l2.write_bytes_per_cycle},
                    ShapeConstants{}.l2_overlap_exponent) /
         clock_hz;
}

double l2_kept_share(double bytes, const L2Cache& l2) {
  const Caches caches{.l2_bytes = l2.bytes, .l2_partitions = l2.partitions};
  return caches.l2_hit_rate(bytes * caches.l2_copies(1));
}

double written_through_bytes(double written_bytes, double bytes, const L2Cache& l2) {
  const Caches caches{.l2_bytes = l2.bytes, .l2_partitions = l2.partitions};
  return written_bytes * (1 - caches.dirty_share_left(written_bytes, bytes * caches.l2_copies(1)));
}

double launch_gap_seconds(const Dispatch& dispatch, Submission submission) {
  if (submission == Submission::graph) return dispatch.launch_seconds;
  return submission == Submission::stream ? dispatch.stream_launch_seconds : dispatch.event_launch_seconds;
}

double profiled_duration_seconds(double running_seconds, const Dispatch& dispatch, int kernels) {
  return running_seconds + kernels * dispatch.profiled_seconds;
}

}  // namespace roofcast
