#include <algorithm>
#include <cmath>

#include "roofcast/base/format.hpp"
#include "roofcast/calibration/fit.hpp"

namespace roofcast::calibration {
namespace {

/// Returns the power of two between the largest size that still fits a cache and the smallest that does not.
double edge_between(double fits, double overflows) { return std::exp2(std::round(std::log2(fits * overflows) / 2)); }

void fit_clocks(const Table& clocks, Fit& fit) {
  constexpr double chip_variation = 0.02;
  const Table brief = clocks.up_to("microseconds", 2000);
  // A light load can run above the set clock for a few milliseconds.
  const double ordinary = clocks.where("load", "ordinary").least("mhz");
  const double sustained = snapped(ordinary, fit.device().clock.boost_mhz, chip_variation);
  const double fp32 =
      snapped(std::min(sustained, brief.where("load", "fp32").median("mhz")), sustained, chip_variation);
  const Table wgmma = brief.where("load", "wgmma");
  fit.state("clock.sustained_mhz", sustained);
  fit.state("clock.fp32_load_mhz", fp32);
  fit.state("clock.tensor_load_mhz", (wgmma.rows.empty() ? brief.where("load", "mma") : wgmma).median("mhz"));
}

void fit_pipes(const Table& pipes, Fit& fit) {
  for (const char* pipe : {"fp32", "integer", "integer_multiply", "fp16", "fp64", "special", "shuffle"}) {
    fit.state_power_of_two(formatted("lanes.{}", pipe), pipes.where("pipe", pipe).median("lanes"));
  }
  const auto latency = [&](const char* pipe) { return std::round(pipes.where("pipe", pipe).median("latency_cycles")); };
  fit.state("latency_cycles.arithmetic", latency("fp32"));
  for (const char* pipe : {"fp64", "special", "shuffle"})
    fit.state(formatted("latency_cycles.{}", pipe), latency(pipe));
}

void fit_loops(const Table& loops, Fit& fit) {
  // The disassembly shows that a loop's encoded stalls exceed its chain by 3 cycles, and that three instructions' worth
  // of stalls lie between reading the special register and the chain.
  constexpr double encoded_cycles = 3;
  const Line chain = loops.where("body", "chain").line("length", "cycles");
  const Table reading = loops.where("body", "special_register");
  const double added = reading.median("cycles") - chain.intercept - chain.slope * reading.median("length");
  fit.state("latency_cycles.branch", std::max(0.0, std::round(chain.intercept - encoded_cycles)));
  fit.state("latency_cycles.special_register", std::max(1.0, std::round(added - 3 * chain.slope)));
}

void fit_long_code(const Table& code, Fit& fit) {
  constexpr double instruction_bytes = 16;
  const Table everywhere = code.where("sms", code.most("sms"));
  const Table lone = everywhere.where("warps", code.least("warps"));
  const double slowed = 0.75 * lone.most("instructions_per_cycle");
  if (lone.least("instructions_per_cycle") > slowed) return;
  const double overflows = lone.up_to("instructions_per_cycle", slowed).least("instructions");
  const double fits = lone.from("instructions_per_cycle", slowed).most("instructions");
  const Table crowded = everywhere.where("warps", code.most("warps")).from("instructions", overflows);
  fit.state("sm.instruction_cache_bytes", instruction_bytes * edge_between(fits, overflows));
  fit.state("sm.instruction_fetches_per_cycle", crowded.median("instructions_per_cycle"));
}

void fit_barriers(const Table& barriers, Fit& fit) {
  const Line cost = barriers.line("warps", "cycles");
  fit.state("latency_cycles.barrier", std::round(cost.intercept + cost.slope));
  fit.state("sm.barrier_warp_cycles", cost.slope);
}

void fit_tensor(const Table& mma, const Table* wgmma, Fit& fit) {
  fit.state("latency_cycles.tensor", std::round(mma.where("type", "f16_f32").median("latency_cycles")));
  // Without its wgmma table, a card that needs them for its peak keeps the rates that it had.
  if (wgmma == nullptr && fit.device().tensor.mma_share < 1) return;
  for (const char* type : {"f16", "f16_f32", "tf32", "f64", "i8", "f8", "f8_f32"}) {
    Table rows = wgmma != nullptr ? wgmma->where("type", type) : Table{};
    if (rows.rows.empty()) rows = mma.where("type", type);
    if (!rows.rows.empty()) fit.state_power_of_two(formatted("tensor.{}", type), rows.most("flops_per_cycle"));
  }
  if (wgmma == nullptr) return;
  fit.state("tensor.mma_share", mma.where("type", "f16_f32").most("flops_per_cycle") / fit.device().tensor.f16_f32);
  const Table widest = wgmma->where("type", "f16_f32").where("n", 256.0).where("groups", 1.0);
  const auto cycles = [&](const char* a) { return widest.where("a", a).median("cycles_per_four"); };
  fit.state("latency_cycles.warp_group", std::round(cycles("waiting") - cycles("shared")));
}

void fit_intervals(const Table& accesses, Fit& fit) {
  const Table words = accesses.where("width", 4.0).where("pattern", "aligned");
  fit.state_power_of_two("sm.shared_interval_cycles", words.where("access", "shared_load").median("cycles"));
  fit.state_power_of_two("sm.global_interval_cycles", words.where("access", "load").median("cycles"));
}

void fit_shared_atomics(const Table& atomics, Fit& fit) {
  const auto per_lane = [&](const char* operation) {
    const Table rows = atomics.where("operation", operation).where("on", "address").up_to("lanes", 8);
    return least_squares({rows.numbers("lanes")}, rows.numbers("cycles")).front();
  };
  fit.state("sm.shared_atomic_cycles", per_lane("add_integer"));
  fit.state("sm.shared_retry_cycles", per_lane("add_float"));
}

void fit_constant_addresses(const Table& loads, Fit& fit) {
  fit.state("sm.constant_address_cycles", loads.line("addresses", "cycles").slope);
}

void fit_constant_cache(const Table& chases, Fit& fit) {
  const double hit = chases.least("cycles");
  const Table misses = chases.from("cycles", 1.2 * hit);
  fit.state("latency_cycles.constant", std::round(hit));
  if (misses.rows.empty()) return;
  fit.state("latency_cycles.constant_miss", std::round(misses.median("cycles")));
  fit.state("sm.constant_cache_bytes",
            edge_between(chases.up_to("cycles", 1.2 * hit).most("bytes"), misses.least("bytes")));
}

void fit_shared_latency(const Table& chase, Fit& fit) {
  fit.state("latency_cycles.shared", std::round(chase.median("cycles")));
}

void fit_textures(const Table& textures, Fit& fit) {
  const Table point = textures.where("filter", "point");
  fit.state_power_of_two("lanes.texture", point.median("lanes"));
  fit.state_power_of_two("lanes.texture_filtered", textures.where("filter", "linear").median("lanes"));
  // Each link of the chase also copies its coordinate.
  fit.state("latency_cycles.texture",
            std::round(point.median("latency_cycles") - fit.device().latency_cycles.arithmetic));
}

}  // namespace

void fit_sm(const Recording& recording, Fit& fit) {
  if (const Table* table = recording.find("clocks")) fit_clocks(*table, fit);
  if (const Table* table = recording.find("pipes")) fit_pipes(*table, fit);
  if (const Table* table = recording.find("loops")) fit_loops(*table, fit);
  if (const Table* table = recording.find("long_code")) fit_long_code(*table, fit);
  if (const Table* table = recording.find("barriers")) fit_barriers(*table, fit);
  if (const Table* table = recording.find("mma")) fit_tensor(*table, recording.find("wgmma"), fit);
  if (const Table* table = recording.find("sm_accesses")) fit_intervals(*table, fit);
  if (const Table* table = recording.find("shared_atomics")) fit_shared_atomics(*table, fit);
  if (const Table* table = recording.find("constant_addresses")) fit_constant_addresses(*table, fit);
  if (const Table* table = recording.find("constant_latency")) fit_constant_cache(*table, fit);
  if (const Table* table = recording.find("shared_latency")) fit_shared_latency(*table, fit);
  if (const Table* table = recording.find("textures")) fit_textures(*table, fit);
}

}  // namespace roofcast::calibration
