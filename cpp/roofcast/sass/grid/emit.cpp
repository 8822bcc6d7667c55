#include "roofcast/sass/grid/emit.hpp"

#include <algorithm>
#include <cmath>

namespace roofcast::sass {

struct Emitter::Cursor {
  const Probe& probe;
  const std::vector<GridMotion>& motions;
  const std::vector<Locality>& localities;
  const std::vector<const Probe*>& peers;
  BlockClass& block;
  std::vector<int> patterns;  ///< This gives the class's index for each of the walk's.
  std::size_t event = 0;
  std::size_t traced = 0;

  /// Takes the next event, if it is a note of this kind on this instruction.
  const Event* take_note(Event::Kind kind, int instruction) {
    const std::vector<Event>& events = probe.trace.events;
    return event < events.size() && events[event].kind == kind && events[event].index == instruction ? &events[event++]
                                                                                                     : nullptr;
  }
};

Emitter::Emitter(World& world, Workload& workload)
    : world_(world),
      workload_(workload),
      sites_(world.kernel.instructions.size(), -1),
      buffers_(world.memory.buffers().size(), -1) {
  for (int buffer = 0; buffer < std::ssize(world.launch.buffers); ++buffer) buffer_of(buffer);
}

int Emitter::site_of(int instruction) {
  if (sites_[instruction] < 0) {
    sites_[instruction] = static_cast<int>(workload_.sites.size());
    workload_.sites.push_back(world_.kernel.instructions[instruction].site);
  }
  return sites_[instruction];
}

int Emitter::buffer_of(int buffer) {
  if (buffer < 0) return buffer;
  if (buffers_[buffer] < 0) {
    buffers_[buffer] = static_cast<int>(workload_.buffers.size());
    workload_.buffers.push_back(world_.memory.buffers()[buffer].buffer);
    if (workload_.buffers.back().name == stray_buffer_name) {
      workload_.assumptions.emplace_back(
          "The kernel follows pointers that are not among its arguments, such as null or loaded ones. All are taken to "
          "lead into one allocation, which makes the caches look better than they may be.");
    }
  }
  return buffers_[buffer];
}

Placement Emitter::own(const Placement& placement, Cursor& cursor) const {
  int& pattern = cursor.patterns[placement.pattern];
  if (pattern < 0) {
    pattern = static_cast<int>(cursor.block.patterns.size());
    cursor.block.patterns.push_back(world_.patterns[placement.pattern].offsets);
  }
  return {pattern, placement.base_bytes};
}

BlockClass& Emitter::add_class(const Probe& probe, const std::vector<GridMotion>& motions,
                               const std::vector<Locality>& localities, const std::vector<const Probe*>& peers) {
  BlockClass& block = workload_.classes.emplace_back();
  block.accesses.reserve(probe.trace.accesses.size());
  Cursor cursor{probe, motions, localities, peers, block, std::vector<int>(world_.patterns.size(), -1)};
  std::vector<std::pair<std::size_t, double>> open;  // These are loops, with their executions in all.
  while (cursor.event < probe.trace.events.size()) {
    const Event& event = probe.trace.events[cursor.event++];
    const auto here = static_cast<i32>(block.operations.size());
    if (event.kind == Event::Kind::basic_block) {
      add_basic_block(event, cursor);
    } else if (event.kind == Event::Kind::loop_start) {
      block.loops.push_back({here, here, event.times / (open.empty() ? 1 : open.back().second)});
      open.emplace_back(block.loops.size() - 1, event.times);
    } else if (event.kind == Event::Kind::loop_end) {
      block.loops[open.back().first].end = here;
      open.pop_back();
    }
  }
  return block;
}

void Emitter::add_basic_block(const Event& event, Cursor& cursor) {
  const BasicBlock& basic_block = world_.kernel.basic_blocks[event.index];
  for (int index = basic_block.begin; index < basic_block.end; ++index) {
    const Instruction& instruction = world_.kernel.instructions[index];
    Operation operation = instruction.operation;
    operation.warp_mask = event.warps;
    operation.active_lanes = instruction.never ? 0 : event.amount;
    operation.site = site_of(index);
    if (const Event* note = cursor.take_note(Event::Kind::guard_note, index)) operation.active_lanes = note->amount;
    if (const Event* note = cursor.take_note(Event::Kind::wait_note, index))
      operation.outstanding = static_cast<std::uint8_t>(std::lround(note->amount));
    if (const Event* note = cursor.take_note(Event::Kind::values_note, index))
      operation.passes = static_cast<std::uint8_t>(std::lround(note->amount));
    if (const Event* note = cursor.take_note(Event::Kind::sleep_note, index)) operation.sleep_ns = note->amount;
    if (!instruction.unmodelled.empty() && operation.active_lanes > 0) world_.warnings.emplace(instruction.unmodelled);
    if (index + 1 == basic_block.end && event.taken) operation.control = Control::taken_branch;
    if (operation.pipe == Pipe::tensor && operation.active_lanes == 0)
      operation.flops = operation.operand_shared_bytes = 0;
    if (instruction.accesses == 0) cursor.block.operations.push_back(operation);
    for (int i = 0; i < instruction.accesses; ++i) {
      add_access(operation, cursor.probe.trace.accesses[cursor.traced++], cursor);
      operation = {.pipe = Pipe::memory, .stall_cycles = 0, .warp_mask = event.warps, .site = operation.site};
    }
  }
}

void Emitter::add_access(Operation operation, const TracedAccess& traced, Cursor& cursor) {
  const MemoryForm& form = world_.kernel.forms[traced.form];
  operation.active_lanes = traced.threads / static_cast<float>(std::popcount(operation.warp_mask));
  if (!traced.active()) {
    operation.pipe = Pipe::idle_memory;
    if (operation.stall_cycles > 0) cursor.block.operations.push_back(operation);
    return;
  }
  operation.access = static_cast<i32>(cursor.block.accesses.size());
  Access& access = cursor.block.accesses.emplace_back(form.access);
  access.space = traced.space;
  access.width_bytes = traced.width_bytes;
  access.buffer = buffer_of(traced.buffer);
  access.first = own(traced.first, cursor);
  access.loop_strides_bytes.assign(traced.strides_bytes.rbegin(), traced.strides_bytes.rend());
  add_samples(access, traced, cursor);
  const AccessPlace place{workload_.classes.size() - 1, cursor.block.operations.size()};
  Extent scatter = traced.scatter;
  if (traced.cached() && !cursor.motions.empty()) {
    const GridMotion& motion = cursor.motions[traced.form];
    access.block_steps = motion.steps;
    const Dim3& grid = workload_.grid;
    if (traced.wanders && std::ssize(motion.steps) > (grid.x > 1) + (grid.y > 1) + (grid.z > 1)) tiled.push_back(place);
    if (motion.scatter.bytes() > scatter.bytes()) {
      scatter = motion.scatter;
      access.scatter_permutes = motion.permutes;
    }
  }
  access.scatter_bytes = scatter.bytes();
  access.scatter_start_bytes = scatter.bytes() > 0 ? scatter.begin : 0;
  if (scatter.bytes() > 0 && !cursor.localities.empty()) access.locality = cursor.localities[traced.form];
  if (traced.buffer >= 0) {
    const BoundBuffer& buffer = world_.memory.buffers()[traced.buffer];
    access.filtered = access.filtered && buffer.filtered;
    const TensorMap& map = buffer.tensor_map;
    for (std::size_t i = 1; form.window == Window::tile && i < std::min(map.box.size(), map.strides_bytes.size());
         ++i) {
      access.run_steps.push_back({map.box[i], map.strides_bytes[i]});
      operation.count *= static_cast<float>(map.box[i]);
    }
  }
  cursor.block.operations.push_back(operation);
}

/// Where an address does not follow the block's index linearly, its lanes may lie differently in other blocks.
std::vector<Placement> Emitter::samples_from_peers(const TracedAccess& traced, const Cursor& cursor) const {
  constexpr std::size_t max_samples = 11;
  std::vector<Placement> found, samples;
  for (const Probe* peer : cursor.peers) {
    const TracedAccess* other = peer->first_accesses[traced.form];
    bool may_differ = false;
    for (int axis = 0; axis < taint::grid_axes; ++axis) {
      may_differ |=
          (traced.taint & taint::non_affine_along(axis)) != 0 && peer->index[axis] != cursor.probe.index[axis];
    }
    if (may_differ && other != nullptr &&
        world_.patterns[other->first.pattern].warps == world_.patterns[traced.first.pattern].warps) {
      found.push_back(other->first);
    }
  }
  const auto same = [&](const Placement& sample) { return sample.pattern == traced.first.pattern; };
  const std::size_t count = std::all_of(found.begin(), found.end(), same) ? 0 : std::min(found.size(), max_samples);
  samples.reserve(count);
  for (std::size_t i = 0; i < count; ++i) samples.push_back(found[i * found.size() / count]);
  return samples;
}

void Emitter::add_samples(Access& access, const TracedAccess& traced, Cursor& cursor) {
  const bool is_first = cursor.probe.first_accesses[traced.form] == &traced;
  const std::vector<Placement> samples =
      traced.samples.empty() && is_first ? samples_from_peers(traced, cursor) : traced.samples;
  for (const Placement& sample : samples) access.samples.push_back(own(sample, cursor));
}

}  // namespace roofcast::sass
