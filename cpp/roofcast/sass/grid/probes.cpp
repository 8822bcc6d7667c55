#include "roofcast/sass/grid/probes.hpp"

#include "roofcast/sass/flow/block_walk.hpp"

namespace roofcast::sass {

Probes::Probes(World& shared)
    : world(shared),
      grid{world.launch.grid.x, world.launch.grid.y, world.launch.grid.z},
      machine_(world, world.threads),
      tracer_(machine_) {}

const Probe& Probes::at(const BlockIndex& index) {
  constexpr Effort start_effort = 3 * microsecond;
  const auto [place, added] = probes_.try_emplace(index);
  Probe& probe = place->second;
  if (!added) return probe;
  const Effort before = world.effort - world.reserve;
  machine_.start(index, tracer_);
  run_kernel(machine_);
  world.effort += start_effort;
  effort_ += world.effort - world.reserve - before;
  guidance.follow(machine_, taint::any_block, machine_.all_threads);
  steering |= tracer_.steering;
  addressing |= tracer_.addressing;
  probe.index = index;
  probe.trace = std::move(tracer_.trace);
  probe.size = probe.trace.size(world.kernel, {}, probe.trace.end());
  probe.measure = probe.trace.measure(world.kernel, world.patterns, {}, probe.trace.end());
  probe.first_accesses.resize(world.kernel.forms.size());
  for (const TracedAccess& access : probe.trace.accesses) {
    if (access.active() && access.cached() && probe.first_accesses[access.form] == nullptr)
      probe.first_accesses[access.form] = &access;
  }
  return probe;
}

i64 Probes::affordable(Effort limit) const {
  return static_cast<i64>(static_cast<double>(std::max<i64>(limit - world.effort, 0)) / mean_effort());
}

double Probes::position_of(const BlockIndex& index) const { return sampling::Box{.count = grid}.position_of(index); }

}  // namespace roofcast::sass
