#include "roofcast/device/catalog.hpp"
#include "roofcast/report/occupancy_view.hpp"
#include "verb.hpp"

namespace roofcast::cli {
namespace {

struct OccupancyCommand {
  std::string card;
  std::optional<Dim3> block;
  std::optional<int> registers, carveout_percent, barriers;
  std::optional<std::int64_t> static_shared_bytes, dynamic_shared_bytes;
  bool no_opt_in = false;

  Options options() {
    return {{card, "-d,--device", "CARD", "A card, a device file, or an architecture such as sm_80"},
            Option(block, "-b,--block", "Threads per block").required(),
            {registers, "-r,--registers", "COUNT", "Per thread. Default: 32"},
            {static_shared_bytes, "--shared,--static-shared", "Static shared memory per block, as ptxas prints it"},
            {dynamic_shared_bytes, "--dynamic-shared", "Dynamic shared memory per block"},
            {carveout_percent, "--carveout", "PERCENT",
             "The preferred share of shared memory. Default: the driver chooses"},
            {barriers, "--barriers", "COUNT", "Named barriers per block. Default: 1"},
            {no_opt_in, "--no-opt-in", "The kernel has not raised its limit of 48 KiB of shared memory"}};
  }

  [[nodiscard]] int run(const Output& output) const {
    const Resources defaults;
    const LaunchAmounts launch{.block_threads = thread_count(block.value_or(Dim3{})),
                               .registers = registers.value_or(defaults.registers),
                               .static_shared_bytes = static_shared_bytes.value_or(0),
                               .dynamic_shared_bytes = dynamic_shared_bytes.value_or(0),
                               .carveout_percent = carveout_percent.value_or(drivers_carveout),
                               .barriers = barriers.value_or(defaults.barriers),
                               .opt_in = no_opt_in ? 0 : 1};
    output.print(report_of(study_occupancy(find_target(card), launch)));
    return 0;
  }
};

}  // namespace

Verb occupancy_verb() {
  return verb_of<OccupancyCommand>(
      "occupancy", "Show how many blocks an SM holds, what limits them, and the nearest cliffs",
      {"roofcast occupancy --device a100 --block 256 --registers 40 --static-shared 16KiB",
       "roofcast occupancy --device sm_89 --block 16x16 --dynamic-shared 64KiB --no-opt-in"});
}

}  // namespace roofcast::cli
