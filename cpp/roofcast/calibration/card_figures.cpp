#include <algorithm>
#include <cmath>

#include "roofcast/base/format.hpp"
#include "roofcast/calibration/fit.hpp"

namespace roofcast::calibration {
namespace {

constexpr double recorded_line_bytes = 128;
constexpr double one_partition_share = 0.4;  // This share of L2 leaves a margin.

void fit_memory_latencies(const Table& chases, Fit& fit) {
  const Table resident = chases.where("read_by", "all").up_to("bytes", one_partition_share * fit.device().l2.bytes);
  fit.state("latency_cycles.l1", std::round(chases.least("cycles")));
  fit.state("latency_cycles.l2", resident.median("cycles"));
  fit.state("latency_cycles.dram", chases.where("read_by", "none").median("cycles"));
}

void fit_l2_bandwidth(const Table& sweeps, Fit& fit) {
  const Table resident = sweeps.up_to("share_of_l2", one_partition_share);
  fit.state("l2.read_bytes_per_cycle", resident.where("use", "private").median("bytes_per_cycle"));
  fit.state("l2.write_bytes_per_cycle", resident.where("use", "write").median("bytes_per_cycle"));
}

void fit_l2_requests(const Table& requests, Fit& fit) {
  const auto rate = [&](const char* access, double bytes, double sms) {
    return requests.where("access", access).where("bytes", bytes).where("sms", sms).most("requests_per_cycle");
  };
  const double all = requests.most("sms");
  fit.state_power_of_two("sm.l2_read_bytes_per_cycle", recorded_line_bytes * rate("load", recorded_line_bytes, 1));
  fit.state_power_of_two("sm.l2_write_bytes_per_cycle", recorded_line_bytes * rate("store", recorded_line_bytes, 1));
  fit.state("l2.read_requests_per_cycle", rate("load", 4, all));
  fit.state("l2.write_requests_per_cycle", rate("store", 32, all));
  fit.state("l2.partial_writes_per_cycle", rate("store", 4, all));
}

void fit_global_atomics(const Table& atomics, Fit& fit) {
  const Table floats = atomics.where("operation", "add_float").where("pattern", "one_lane");
  const Table integers = atomics.where("operation", "add_integer");
  const Table one_line = integers.where("pattern", "one_lane").where("spacing", 4.0).where("targets", 32.0);
  fit.state("l2.atomic_sectors_per_cycle", 32 / integers.where("pattern", "32_lines").least("cycles"));
  fit.state("l2.atomic_line_cycles", one_line.median("cycles"));
  fit.state("l2.atomic_address_cycles", floats.where("targets", 1.0).median("cycles"));
}

/// Persistent warps can keep more in flight than blocks that come and go, so the better of the two counts.
void fit_dram_efficiencies(const Table& passes, const Table* persistent, Fit& fit) {
  for (const char* access : {"read", "write", "copy"}) {
    double best = passes.where("access", access).most("gb_per_second");
    const Table more = persistent != nullptr ? persistent->where("from", "dram").where("access", access) : Table{};
    if (!more.rows.empty()) best = std::max(best, more.most("gb_per_second"));
    fit.state(formatted("dram.{}_efficiency", access), std::min(1.0, best * 1e9 / fit.device().dram.bytes_per_second));
  }
}

/// Reading one word per stride costs all the bytes between, up to the size of an access.
void fit_dram_access(const Table& strides, Fit& fit) {
  double bytes = 32;
  for (const double stride : {64.0, 128.0}) {
    const double words_per_ns = strides.where("access", "load").where("stride", stride).median("words_per_ns");
    if (words_per_ns * 1e9 * stride > fit.device().dram.bytes_per_second) break;
    bytes = stride;
  }
  fit.state("dram.access_bytes", bytes);
}

void fit_scattered_reads(const Table& scattered, Fit& fit) {
  const Dram& dram = fit.device().dram;
  const Table words = scattered.where("access", "load").where("bytes", 4.0).where("mib", scattered.most("mib"));
  const double bytes_per_second = words.median("pieces_per_ns") * 1e9 * dram.access_bytes;
  fit.state("dram.scattered_efficiency", std::min(1.0, bytes_per_second / dram.bytes_per_second));
}

/// Fits cycles = a + b loads + queue u / (1 - u) [+ drain u write_share], and returns the weights in that order.
/// Rows near saturation, and with many loads per warp, only show the throughput limit.
Column loaded_latency_weights(const Table& level, bool with_copies) {
  constexpr double highest_utilisation = 0.93;
  std::vector<Column> terms(with_copies ? 4 : 3);
  Column cycles;
  for (const bool copy : {false, true}) {
    if (copy && !with_copies) continue;
    const Table mix = level.where("access", copy ? "copy" : "read");
    const double best = mix.most("gb_per_second");
    const Table rows = mix.up_to("loads", 2).up_to("gb_per_second", highest_utilisation * best);
    const Column loads = rows.numbers("loads");
    const Column rates = rows.numbers("gb_per_second");
    const Column times = rows.numbers("cycles");
    for (std::size_t i = 0; i < loads.size(); ++i) {
      const double u = rates[i] / best;
      const Column row{1, loads[i], u / (1 - u), copy ? u / 2 : 0};
      for (std::size_t term = 0; term < terms.size(); ++term) terms[term].push_back(row[term]);
      cycles.push_back(times[i]);
    }
  }
  return least_squares(terms, cycles);
}

void fit_queues(const Table& streams, Fit& fit) {
  const Column dram = loaded_latency_weights(streams.where("from", "dram"), true);
  fit.state("dram.queue_cycles", std::max(0.0, dram[2]));
  fit.state("dram.write_drain_cycles", std::max(0.0, dram[3]));
  fit.state("l2.queue_cycles", std::max(0.0, loaded_latency_weights(streams.where("from", "l2"), false)[2]));
}

/// The host and its hypervisor only ever add to a launch, so the least time counts.
void fit_launches(const Table& launches, Fit& fit) {
  fit.state("dispatch.launch_seconds", launches.where("kernel", "empty").least("seconds"));
  fit.state("dispatch.stream_launch_seconds", launches.where("kernel", "queued").least("seconds"));
}

void fit_turnover(const Table& turnover, Fit& fit) {
  constexpr double recorded_waves = 256;
  const Device& device = fit.device();
  const double launch_ns = device.dispatch.launch_seconds * 1e9 / recorded_waves;
  const double cycles_per_ns = device.clock.sustained_mhz / 1e3;
  const Table empty = turnover.where("body", "empty");
  const Line alone = empty.where("resident", 1.0).line("warps", "nanoseconds");
  fit.state("dispatch.blocks_per_cycle", device.sm_count / ((empty.least("nanoseconds") - launch_ns) * cycles_per_ns));
  fit.state("dispatch.turnover_cycles", (alone.intercept + alone.slope - launch_ns) * cycles_per_ns);
  fit.state("dispatch.warp_start_cycles", std::max(0.0, alone.slope * cycles_per_ns));
}

}  // namespace

void fit_card(const Recording& recording, Fit& fit) {
  const Table* streams = recording.find("loaded_latency");
  if (const Table* table = recording.find("latency")) fit_memory_latencies(*table, fit);
  if (const Table* table = recording.find("l2_capacity")) fit_l2_bandwidth(*table, fit);
  if (const Table* table = recording.find("l2_requests")) fit_l2_requests(*table, fit);
  if (const Table* table = recording.find("atomics")) fit_global_atomics(*table, fit);
  if (const Table* table = recording.find("dram_passes")) fit_dram_efficiencies(*table, streams, fit);
  if (const Table* table = recording.find("dram_strides")) fit_dram_access(*table, fit);
  if (const Table* table = recording.find("scattered")) fit_scattered_reads(*table, fit);
  if (streams != nullptr) fit_queues(*streams, fit);
  if (const Table* table = recording.find("launches")) fit_launches(*table, fit);
  if (const Table* table = recording.find("turnover")) fit_turnover(*table, fit);
}

}  // namespace roofcast::calibration
