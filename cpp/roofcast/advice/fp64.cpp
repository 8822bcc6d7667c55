#include <algorithm>

#include "roofcast/advice/edits.hpp"
#include "roofcast/advice/remedy.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/base/units.hpp"
#include "roofcast/workload/program.hpp"

namespace roofcast::advice {
namespace {

/// Doubles look accidental where the results are rounded to floats, or no access is wide enough to hold one.
bool doubles_look_accidental(const Baseline& baseline) {
  const auto could_hold_doubles = [](const MemoryUse& use) {
    return use.access->space == Space::global && use.access->width_bytes >= static_cast<int>(sizeof(double));
  };
  return baseline.uses(could_hold_doubles).empty() || has_idiom(baseline.workload, Idiom::double_to_float);
}

void to_single_precision(Operation& operation) {
  const auto halved = [](std::uint8_t value) { return static_cast<std::uint8_t>((value + 1) / 2); };
  if (operation.pipe == Pipe::fp64) {
    operation.pipe = Pipe::fp32;
    operation.stall_cycles = halved(operation.stall_cycles);
    operation.register_reads = {std::min<std::uint8_t>(1, operation.register_reads[0]),
                                std::min<std::uint8_t>(1, operation.register_reads[1])};
  } else if (operation.idiom == Idiom::double_integer) {
    operation.pipe = Pipe::special;
  } else if (operation.idiom == Idiom::double_to_float || operation.idiom == Idiom::none) {
    remove(operation);
  }
}

/// A double constant takes two moves before its use. A float constant fits in the instruction.
void remove_moves_before(BlockClass& block, std::size_t index) {
  constexpr std::size_t reach = 4;
  for (std::size_t before = index - std::min(index, reach); before < index; ++before) {
    Operation& operation = block.operations[before];
    if (operation.idiom == Idiom::move) remove(operation);
  }
}

}  // namespace

std::optional<Proposal> fp64(const Baseline& baseline) {
  if (!doubles_look_accidental(baseline)) return std::nullopt;
  Workload fixed = baseline.workload;
  double instructions = 0;
  double most = 0;
  int site = -1;
  for (BlockClass& block : fixed.classes) {
    const std::vector<double> iterations = iterations_of(block);
    for (std::size_t index = 0; index < block.operations.size(); ++index) {
      Operation& operation = block.operations[index];
      if (operation.pipe != Pipe::fp64 && operation.pipe != Pipe::convert_fp64) continue;
      const double own =
          block.blocks * iterations[index] * operation.count * warps_executing(operation, fixed.warps_per_block());
      if (operation.pipe == Pipe::fp64) {
        remove_moves_before(block, index);
        instructions += own;
        if (own > most) site = operation.site;
        most = std::max(most, own);
      }
      to_single_precision(operation);
    }
  }
  if (instructions == 0) return std::nullopt;
  return Proposal{baseline.seconds_of(std::move(fixed), Keeps::bytes),
                  formatted("Write 0.5f for 0.5 and expf for exp, unless the precision is needed: {} warp "
                            "instructions work on doubles in a kernel whose results are not.",
                            format_amount(instructions, "")),
                  site};
}

}  // namespace roofcast::advice
