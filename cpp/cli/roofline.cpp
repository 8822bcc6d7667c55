#include "common_options.hpp"
#include "roofcast/device/catalog.hpp"
#include "roofcast/report/roofline_view.hpp"
#include "verb.hpp"

namespace roofcast::cli {
namespace {

struct RooflineCommand {
  std::string card;
  Text precision;
  std::optional<double> flops, dram_bytes, l2_bytes, l1_bytes, shared_bytes, integer, special, instructions, clock_mhz;

  Options options() {
    return {
        device_option(card),
        {flops, Unit::flops, "--flops", "COUNT", "An FMA is two, as in 2e12 or 2TFLOP"},
        {precision, "--precision", "TYPE",
         "fp32 (default), fp16, fp64, or tensor-fp16, -bf16, -tf32, -fp64, -int8, -fp8"},
        {dram_bytes, Unit::bytes, "--dram-bytes,--bytes", "BYTES", "Read from and written to DRAM"},
        {l2_bytes, Unit::bytes, "--l2-bytes", "BYTES", "Between the SMs and L2"},
        {l1_bytes, Unit::bytes, "--l1-bytes", "BYTES", "Through L1"},
        {shared_bytes, Unit::bytes, "--shared-bytes", "BYTES", "Through shared memory"},
        {integer, Unit::none, "--integer", "COUNT", "Integer operations of all threads"},
        {special, Unit::none, "--special", "COUNT", "Special functions of all threads"},
        {instructions, Unit::none, "--instructions", "COUNT", "Instructions of all warps"},
        {clock_mhz, Unit::megahertz, "--clock-mhz,--clock", "RATE", "The SM clock. Default: the datasheet's boost"}};
  }

  [[nodiscard]] int run(const Output& output) const {
    RooflineWork work{.integer_operations = integer.value_or(0),
                      .special_operations = special.value_or(0),
                      .warp_instructions = instructions.value_or(0),
                      .shared_bytes = shared_bytes.value_or(0),
                      .l1_bytes = l1_bytes.value_or(0),
                      .l2_bytes = l2_bytes.value_or(0),
                      .dram_bytes = dram_bytes.value_or(0)};
    const std::string type = precision.value_or("fp32");
    set_flops(work, type, flops.value_or(0));
    output.print(report_of(study_roofline(find_device(card), work, clock_mhz, type)));
    return 0;
  }
};

}  // namespace

Verb roofline_verb() {
  return verb_of<RooflineCommand>("roofline", "Show a card's ceilings, and the least time for given flops and bytes",
                                  {"roofcast roofline --device rtx4090 --flops 137GFLOP --bytes 192MiB --l2-bytes 4GiB",
                                   "roofcast roofline --device h100-sxm --precision tensor-bf16"});
}

}  // namespace roofcast::cli
