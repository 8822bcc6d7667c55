#include "roofcast/description/lower/warnings.hpp"

#include <algorithm>

#include "roofcast/base/format.hpp"
#include "roofcast/sampling/sample.hpp"

namespace roofcast::description {
namespace {

/// It holds only where the range is surely reached, by an unguarded sum of indices that each cover their own range.
bool overruns(const Plan& plan, const Action& action) {
  if (action.reference < 0 || action.guard >= 0) return false;
  const Reference& reference = plan.references[action.reference];
  if (reference.access.buffer < 0 ||
      plan.symbols.range(reference.address).high < static_cast<double>(reference.array_bytes))
    return false;
  return std::none_of(reference.address.terms().begin(), reference.address.terms().end(), [&](const Term& term) {
    const auto is_uneven = [&](const PlannedLoop& loop) {
      return loop.counter == term.atom && !loop.distance.is_constant();
    };
    return plan.symbols[term.atom].is_operation() || std::any_of(plan.loops.begin(), plan.loops.end(), is_uneven);
  });
}

}  // namespace

std::vector<std::string> warnings_of(const Program& program, const Plan& plan, const Surveyor& surveyor) {
  std::vector<std::string> warnings;
  const auto warn = [&](std::string sentence) {
    if (std::find(warnings.begin(), warnings.end(), sentence) == warnings.end())
      warnings.push_back(std::move(sentence));
  };
  for (int loop = -1; loop < std::ssize(plan.loops); ++loop) {
    for (const Action& action : loop < 0 ? plan.body : plan.loops[loop].body) {
      if (!overruns(plan, action)) continue;
      const Reference& reference = plan.references[action.reference];
      warn(formatted(
          "Line {} goes past the end of '{}', so the time may be far too low; check the grid and the array's size.",
          program.source.line_of(reference.offset), plan.workload.buffers[reference.access.buffer].name));
    }
  }
  for (int guard = 0; guard < std::ssize(plan.guards); ++guard) {
    if (plan.guards[guard].conditions.empty() && guards_a_loop(plan, guard)) {
      warn(
          "Unknown data decides whether a loop runs, and every thread was taken to run it; state the array's "
          "contents, as in 'global int a[n] = hash(i) % 2'.");
    }
  }
  if (surveyor.missed) {
    warn(
        "A condition may lead to a loop in blocks or iterations that were not looked at, so the time may be far too "
        "low; predict a smaller launch, which is looked at whole, and scale its time.");
  } else if (surveyor.deviation > sampling::doubtful_deviation) {
    warn(sampling::thin_sample_warning(surveyor.deviation));
  }
  return warnings;
}

}  // namespace roofcast::description
