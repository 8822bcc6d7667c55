#include "roofcast/sass/grid/last_blocks.hpp"

#include <algorithm>

namespace roofcast::sass {
namespace {

auto is_global(Direction direction, const DecodedKernel& kernel) {
  return [direction, &kernel](const TracedAccess& access) {
    return access.active() && access.space == Space::global && kernel.forms[access.form].access.direction == direction;
  };
}

/// Returns the end of the block's accesses if it draws none.
auto ticket_of(const Probe& probe, const DecodedKernel& kernel) {
  return std::find_if(probe.trace.accesses.begin(), probe.trace.accesses.end(), [&](const TracedAccess& access) {
    return access.threads <= 1 && access.times <= 1 && is_global(Direction::atomic, kernel)(access);
  });
}

}  // namespace

bool reads_after_ticket(const Probe& probe, const DecodedKernel& kernel) {
  return std::any_of(ticket_of(probe, kernel), probe.trace.accesses.end(), is_global(Direction::load, kernel));
}

void add_last_blocks(Survey& survey, Probes& probes) {
  const DecodedKernel& kernel = probes.world.kernel;
  const Probe& usual = *survey.shares.front().probe;
  const bool draws = ticket_of(usual, kernel) != usual.trace.accesses.end();
  const auto finishes = [&](const Share& share) { return reads_after_ticket(*share.probe, kernel); };
  if (!draws || std::any_of(survey.shares.begin(), survey.shares.end(), finishes)) return;

  // Blocks take turns along the axes on which their counter stays the same.
  BlockIndex last = usual.index;
  double counters = 1;
  for (int axis = 0; axis < taint::grid_axes; ++axis) {
    if ((usual.trace.counter_axes & taint::varies(axis)) == 0) {
      last[axis] = probes.grid[axis] - 1;
    } else {
      counters *= static_cast<double>(probes.grid[axis]);
    }
  }
  const Share added{&probes.at(last), counters, probes.position_of(last)};
  if (!finishes(added)) return;
  for (Share& share : survey.shares)
    share.blocks *= 1 - counters / static_cast<double>(probes.world.launch.grid.count());
  survey.shares.push_back(added);
}

}  // namespace roofcast::sass
