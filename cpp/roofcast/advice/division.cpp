// An integer division by a run-time value is a long sequence, of which a constant divisor leaves one multiply-high.
#include "roofcast/advice/edits.hpp"
#include "roofcast/advice/remedy.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/workload/program.hpp"

namespace roofcast::advice {
namespace {

constexpr float constant_division_64_instructions = 12;

/// Holds the divisions that were taken out of a workload.
struct Divisions {
  double most_executions = 0;
  int site = -1;  ///< This is the site of the one that runs most often.
  bool narrowed = false;
  bool need_64_bits = false;
};

void divide_by_constants(BlockClass& block, Divisions& found) {
  const std::vector<double> iterations = iterations_of(block);
  int last_call = -1;
  for (std::size_t index = 0; index < block.operations.size(); ++index) {
    Operation& operation = block.operations[index];
    const double executions = block.blocks * iterations[index] * operation.count;
    const Idiom idiom = operation.idiom;
    if (idiom == Idiom::call) {
      last_call = operation.site;
    } else if (idiom == Idiom::division_overhead) {
      remove(operation);
    } else if (idiom == Idiom::long_division) {
      found.need_64_bits = true;
      replace_with(operation, Pipe::integer_multiply, constant_division_64_instructions);
      operation.site = last_call;  // The subroutine has no line of the user's.
    }
    found.narrowed |= idiom == Idiom::narrowed_division;
    const bool divides = idiom == Idiom::division || idiom == Idiom::narrowed_division || idiom == Idiom::long_division;
    if (!divides || executions <= found.most_executions) continue;
    found.most_executions = executions;
    found.site = operation.site;
  }
}

}  // namespace

std::optional<Proposal> division(const Baseline& baseline) {
  if (!has_idiom(baseline.workload, Idiom::division_overhead)) return std::nullopt;
  Workload fixed = baseline.workload;
  Divisions found;
  for (BlockClass& block : fixed.classes) divide_by_constants(block, found);
  const std::string text = formatted(
      "{}ake the divisor a constant, use a shift or mask for a power of two, or multiply by a reciprocal from the "
      "host: / or % by a run-time value takes about {} instructions.",
      found.narrowed && !found.need_64_bits ? "Use 32-bit indices, which these values fit. M" : "M",
      found.need_64_bits ? 70 : 20);
  return Proposal{baseline.seconds_of(std::move(fixed)), text, found.site};
}

}  // namespace roofcast::advice
