#include <algorithm>
#include <map>

#include "roofcast/advice/edits.hpp"
#include "roofcast/advice/remedy.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/workload/program.hpp"

namespace roofcast::advice {
namespace {

/// Those of doubles are the `fp64` remedy's, and those within a division (.RP, .FTZ.U32.TRUNC) the `division` remedy's.
bool is_slow_conversion(const Operation& operation, std::string_view opcode) {
  const auto has = [&](std::string_view modifier) { return contains(opcode, modifier); };
  return (operation.pipe == Pipe::special || operation.pipe == Pipe::convert_fp64) &&
         starts_with_any(opcode, {"I2F", "F2I", "F2F", "FRND"}) && !has(".F64") && !has(".RP") &&
         !has(".FTZ.U32.TRUNC") && !has(".U64.TRUNC");
}

const char* conversion_cure(std::string_view opcode) {
  if (opcode.starts_with("F2F")) return "Convert two at a time, as with __floats2half2_rn";
  if (contains(opcode, "64")) return "Convert from and to 32-bit integers, not 64-bit ones";
  if (opcode.starts_with("I2F"))
    return "Build the float from bits, as in __int_as_float(0x4b000000 | n) - 8388608.f for 0 <= n < 2^23";
  return "Round by adding and subtracting 12582912.f, which leaves the integer in the sum's low bits for |x| < 2^22";
}

}  // namespace

std::optional<Proposal> conversions(const Baseline& baseline) {
  Workload fixed = baseline.workload;
  double most = 0;
  int site = -1;
  for (BlockClass& block : fixed.classes) {
    const std::vector<double> iterations = iterations_of(block);
    std::map<std::uint32_t, double> adds;  // by the warps that make them
    for (std::size_t index = 0; index < block.operations.size(); ++index) {
      Operation& operation = block.operations[index];
      if (!is_slow_conversion(operation, opcode_of(operation, fixed))) continue;
      const double executions = block.blocks * iterations[index] * operation.count;
      if (executions > most) site = operation.site;
      most = std::max(most, executions);
      replace_with(operation, Pipe::integer);
      adds[operation.warp_mask] += iterations[index] * operation.count;
    }
    // Each becomes a logic instruction and an add. The adds go to the program's end, where they cost the same.
    for (const auto& [warp_mask, count] : adds)
      block.operations.push_back({.pipe = Pipe::fp32, .warp_mask = warp_mask, .count = static_cast<float>(count)});
  }
  if (site < 0) return std::nullopt;
  const std::string_view opcode = baseline.workload.sites[site].label;
  const Lanes& lanes = baseline.scenario.device.lanes;
  const std::string text = formatted("{}: {} runs on a pipe with at most 1/{:.0f} of the FP32 rate.",
                                     conversion_cure(opcode), before(opcode, "."), lanes.fp32 / lanes.special);
  return Proposal{baseline.seconds_of(std::move(fixed)), text, site};
}

}  // namespace roofcast::advice
