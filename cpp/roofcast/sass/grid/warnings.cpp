#include "roofcast/sass/grid/warnings.hpp"

#include <algorithm>
#include <cmath>

#include "roofcast/base/format.hpp"
#include "roofcast/sampling/sample.hpp"
#include "roofcast/sass/decode/guarded_code.hpp"

namespace roofcast::sass {
namespace {

constexpr double deciding_share = 0.1;  // It is a share of the work.

bool may_overrun(const Access& access, const BlockClass& block, const Workload& workload) {
  if (access.space != Space::global || access.buffer < 0 || workload.buffers[access.buffer].bytes == 0) return false;
  const Pattern& pattern = block.patterns[access.first.pattern];
  // A class's own block may lie anywhere, so this errs on the far side; the blocks that are then run decide.
  double farthest = static_cast<double>(*std::max_element(pattern.begin(), pattern.end()));
  for (const Step& step : access.block_steps)
    farthest += static_cast<double>(step.count - 1) * std::abs(static_cast<double>(step.stride_bytes));
  return farthest >= static_cast<double>(workload.buffers[access.buffer].bytes);
}

/// Finds the guessed values that kept most threads out of a loop. Floats that kept all out are left aside: libraries
/// have such loops for huge and tiny operands.
Taint guesses_that_bar_loops(const World& world) {
  Taint guesses = 0;
  for (int basic_block = 0; basic_block < std::ssize(world.branchings); ++basic_block) {
    const auto& [from, threads] = world.branchings[basic_block];
    const bool taken = threads[1] < threads[0];
    const Taint suspects =
        from & world.memory.guessed_sources() & ~(threads[taken] == 0 ? world.memory.real_sources() : 0);
    if (suspects != 0 && (from & taint::published) == 0 && world.branchings[basic_block].is_rare(taken) &&
        guarded_code(world.kernel, basic_block, taken).has_loop) {
      guesses |= suspects;
    }
  }
  return guesses & ~world.published_sources;
}

double size_through_stray_pointers(const World& world, const Survey& survey) {
  double size = 0;
  for (const Share& share : survey.shares) {
    for (const TracedAccess& access : share.probe->trace.accesses) {
      if (access.buffer >= 0 && world.memory.buffers()[access.buffer].buffer.name == stray_buffer_name)
        size += share.blocks * access.times * access.threads * access.width_bytes / sector_bytes;
    }
  }
  return size;
}

}  // namespace

void look_for_overruns(Probes& probes, const Survey& survey, const Workload& workload) {
  const auto overruns = [&](const BlockClass& block) {
    return std::any_of(block.accesses.begin(), block.accesses.end(),
                       [&](const Access& access) { return may_overrun(access, block, workload); });
  };
  if (std::none_of(workload.classes.begin(), workload.classes.end(), overruns)) return;
  constexpr Effort looking_effort = 80 * millisecond;
  for (const BlockIndex& end : survey.ends) {
    if (&end == survey.ends.data() || probes.affordable(looking_effort) > 0) probes.at(end);
  }
}

void warn_of_doubts(World& world, const Survey& survey) {
  const Doubt& doubt = survey.doubt;
  const Taint guesses =
      guesses_that_bar_loops(world) | (doubt.guessed_size >= deciding_share * survey.size ? doubt.guesses : 0);
  for (const std::string& guess : world.memory.guesses(guesses))
    world.warnings.insert(formatted("Trip counts depend on {}.", guess));
  if (doubt.unreached != nullptr) {
    world.warnings.insert(formatted(
        "The branch {} may lead to much work in blocks or iterations that were not looked at, so the time may be far "
        "too low; predict a smaller launch, which is looked at whole, and scale its time.",
        world.place_of(*doubt.unreached)));
  } else if (doubt.unread_data) {
    world.warnings.emplace(
        "Trip counts follow a given array that is too large to be read whole, so a few long rows may have been missed; "
        "predict the part that holds them by itself.");
  } else if (const double deviation = std::sqrt(doubt.variance) / survey.size; deviation > survey.tolerated_deviation) {
    world.warnings.insert(sampling::thin_sample_warning(deviation));
  }
  if (size_through_stray_pointers(world, survey) >= deciding_share * survey.size) {
    world.warnings.emplace(
        "Much of the traffic follows pointers that are not among the arguments, so the time may be far too low; pass "
        "those buffers, as in {f32[1024], f32[1024]} for a table of two.");
  }
}

}  // namespace roofcast::sass
