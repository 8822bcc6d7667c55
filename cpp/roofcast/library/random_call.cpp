// This file times cuRAND.
#include "roofcast/library/pass.hpp"
#include "roofcast/library/sizes.hpp"

namespace roofcast::library {
namespace {

/// These are the medians of three curandGenerateSeeds on an H200 at 1,980 MHz, in the order of Generator. Philox has no
/// state to set up, and Sobol's was not measured.
constexpr std::array seeding_cycles{0.90e6, 0.0, 2.4e6, 0.83e6, 25e6, 0.0};
/// XORWOW and MTGP32 have so many, which leave a large card partly idle.
constexpr double few_blocks = 64;
/// This is about what a logarithm, a root, a sine and a cosine in double precision take, for each of their two numbers.
constexpr double normal_fp64_instructions = 40;

}  // namespace

Stages stages_of(const RandomNumbers& call, const Setting& setting) {
  const Costs& all = setting.costs;
  const GeneratorCosts& costs = *std::array{&all.xorwow, &all.philox,  &all.mrg32k3a,
                                            &all.mtgp32, &all.mt19937, &all.sobol}[static_cast<std::size_t>(
      call.generator)];
  const auto count = static_cast<double>(call.elements);
  const bool wide = call.dtype == DataType::f64;
  const double shaping_cycles =
      std::array{0.0, costs.uniform_cycles, costs.normal_cycles, costs.normal_cycles + costs.exponential_cycles,
                 costs.poisson_cycles}[static_cast<std::size_t>(call.distribution)];
  Pass pass = pass_over_operands("random numbers", count, setting);
  if (call.generator == Generator::xorwow || call.generator == Generator::mtgp32)
    pass.blocks = std::min<double>(few_blocks, setting.device.sm_count);
  pass.fp64_instructions = wide && call.distribution >= Distribution::normal ? count * normal_fp64_instructions : 0;
  const double cycles =
      wide ? 2 * costs.word_cycles + costs.double_factor * shaping_cycles : costs.word_cycles + shaping_cycles;
  Stages stages{stage_of(pass, {costs.start_cycles, cycles}, setting)};
  if (const double seeding = seeding_cycles[static_cast<std::size_t>(call.generator)]; call.seeds && seeding > 0)
    stages.push_back({.name = "seeding", .seconds = seeding / setting.clock_hz()});
  return stages;
}

}  // namespace roofcast::library
