#include <algorithm>
#include <map>

#include "roofcast/advice/edits.hpp"
#include "roofcast/advice/remedy.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/workload/program.hpp"

namespace roofcast::advice {
namespace {

/// Returns null for what is no conversion, and for those of doubles and divisions, which have their own remedies.
const char* conversion_cure(const Operation& operation) {
  if (operation.pipe != Pipe::special && operation.pipe != Pipe::convert_fp64) return nullptr;
  switch (operation.idiom) {
    case Idiom::float_to_float:
      return "Convert two at a time, as with __floats2half2_rn";
    case Idiom::long_conversion:
      return "Convert from and to 32-bit integers, not 64-bit ones";
    case Idiom::integer_to_float:
      return "Build the float from bits, as in __int_as_float(0x4b000000 | n) - 8388608.f for 0 <= n < 2^23";
    case Idiom::float_to_integer:
      return "Round by adding and subtracting 12582912.f, which leaves the integer in the sum's low bits for |x| < "
             "2^22";
    default:
      return nullptr;
  }
}

}  // namespace

std::optional<Proposal> conversions(const Baseline& baseline) {
  Workload fixed = baseline.workload;
  double most = 0;
  int site = -1;
  const char* cure = nullptr;
  for (BlockClass& block : fixed.classes) {
    const std::vector<double> iterations = iterations_of(block);
    std::map<std::uint32_t, double> adds;  // The key is the mask of the warps that make them.
    for (std::size_t index = 0; index < block.operations.size(); ++index) {
      Operation& operation = block.operations[index];
      if (conversion_cure(operation) == nullptr) continue;
      const double executions = block.blocks * iterations[index] * operation.count;
      if (executions > most) {
        site = operation.site;
        cure = conversion_cure(operation);
      }
      most = std::max(most, executions);
      replace_with(operation, Pipe::integer);
      adds[operation.warp_mask] += iterations[index] * operation.count;
    }
    // Each becomes a logic instruction and an add. The adds go to the program's end, where they cost the same.
    for (const auto& [warp_mask, count] : adds)
      block.operations.push_back({.pipe = Pipe::fp32, .warp_mask = warp_mask, .count = static_cast<float>(count)});
  }
  if (site < 0) return std::nullopt;
  const Lanes& lanes = baseline.scenario.device.lanes;
  const std::string text = formatted("{}: {} runs on a pipe with at most 1/{:.0f} of the FP32 rate.", cure,
                                     baseline.workload.sites[site].label, lanes.fp32 / lanes.special);
  return Proposal{baseline.seconds_of(std::move(fixed)), text, site};
}

}  // namespace roofcast::advice
