#include <algorithm>

#include "roofcast/base/format.hpp"
#include "roofcast/base/units.hpp"
#include "roofcast/sass/run/machine.hpp"
#include "roofcast/sass/run/tracer.hpp"

namespace roofcast::sass {
namespace {

constexpr Effort access_effort = 200;
constexpr Effort known_pattern_effort = 1;  // Each thread costs this.
constexpr Effort new_pattern_effort = 8;    // This also bounds the memory that patterns take.

constexpr std::size_t max_kept_executions = 2048;
constexpr int unknown_tile_bytes = 8192;
constexpr int max_tile_bytes = 1 << 18;

}  // namespace

Placement Tracer::place(const Addresses& at, const Mask& mask) {
  const auto identity = [&](int input) { return at.input(input).uniform() ? 0 : at.input(input).identity(); };
  const bool memorable = at.space != Space::texture && identity(2) == 0 && identity(3) == 0;
  const std::array<u64, 4> key{identity(0), identity(1), static_cast<u64>(at.form.shift),
                               static_cast<u64>(at.form.access.width_bytes)};
  for (const Remembered& known : remembered_) {
    if (memorable && known.key == key && known.mask == mask) return {known.pattern, at.offset(mask.first())};
  }
  at.fill(offsets_, mask);
  const std::size_t patterns = world_.patterns.size();
  const Placement placement = world_.patterns.intern(offsets_, mask);
  world_.effort += (world_.patterns.size() > patterns ? new_pattern_effort : known_pattern_effort) * world_.threads;
  if (memorable) remembered_[next_remembered_++ % remembered_.size()] = {key, mask, placement.pattern};
  return placement;
}

void Tracer::record_access(Machine& machine, const Instruction& instruction, const Effect& effect, const Mask& mask) {
  const DecodedKernel& kernel = world_.kernel;
  const MemoryForm& form = kernel.forms[effect.form];
  TracedAccess& access =
      trace.accesses.emplace_back(TracedAccess{effect.form, Space::global, -1, form.access.width_bytes});
  if (!mask.any()) return;
  const Value& taking_part = machine[effect.in[address_inputs]];
  steering |= taking_part.taint;
  Mask active = taking_part.where(true, mask);
  if (!active.any()) return;
  if (form.access.bulk) for_each_bit(active.warps, [&](int warp) { active.lanes[warp] &= 0 - active.lanes[warp]; });
  const Addresses at(machine, effect, active);
  access.taint = at.taint();
  addressing |= access.taint;
  access.space = at.space;
  access.buffer = at.buffer;
  access.first = place(at, active);
  access.threads = static_cast<float>(world_.patterns[access.first.pattern].threads);
  if (at.space == Space::texture)
    access.width_bytes = std::max(world_.memory.buffers()[at.buffer].buffer.texel_bytes, 4);
  if (at.space == Space::global && form.window == Window::generic) {
    // The model counts the retries of a compare-and-swap loop, whatever its values are.
    if (kernel.source && form.access.direction != Direction::load && !form.access.bulk &&
        form.access.atomic != Atomic::retrying) {
      const bool has_values = kernel.kept_stores.contains(effect.form) ||
                              std::ranges::count(instruction.effects, Action::ticket, &Effect::action) > 0;
      machine.memories.global.note_places(access, world_.patterns, trace.basic_block_runs, has_values);
    }
    check_reach(access);
    // A block that changes between buffers that it was handed, as in a ping-pong, is not reading a table.
    int& first = first_buffers_[effect.form];
    if (first < 0) first = access.buffer;
    if (first == access.buffer || (access.taint & taint::any_source) != 0) world_.memory.join_table(access);
  }
  if (form.access.bulk) {
    size_bulk_copy(form, static_cast<int>(machine[effect.in[address_inputs + 1]][active.first()]), access);
  } else if (access.cached() && trace.executions.size() < max_kept_executions) {
    trace.executions.push_back({effect.form, access.buffer, access.first, trace.basic_block_runs});
  }
  world_.effort += access_effort;
}

void Tracer::on_load(Machine& machine, const Addresses& at, const Mask& mask, Taint /*contents*/) {
  if (at.effect.action == Action::ticket) trace.counter_axes = at.taint() & taint::any_block;
  const OwnStores& stores = machine.memories.global;
  if (at.space != Space::global || !stores.lacks_values(at.buffer)) return;
  mask.for_each([&](int thread) {
    stores.require_value(at.buffer, at.offset(thread) + i64{4} * at.effect.word, at.effect.form);
  });
}

/// Only addresses that follow from the launch alone count, since assumed data may lead anywhere.
void Tracer::check_reach(const TracedAccess& access) {
  if (access.buffer >= std::ssize(world_.launch.buffers) ||
      ((access.taint | steering) & (taint::any_source | taint::stale)) != 0)
    return;
  const Buffer& buffer = world_.launch.buffers[access.buffer].buffer;
  if (buffer.bytes == 0 || access.first.base_bytes + world_.patterns[access.first.pattern].highest < buffer.bytes)
    return;
  if (!world_.overrun_buffers.insert(access.buffer).second) return;
  world_.warnings.insert(
      formatted("The kernel goes past the end of '{}', which has {}, so the time may be far too low; check the grid "
                "and the buffer's size, which counts scalars.",
                buffer.name, format_bytes(static_cast<double>(buffer.bytes))));
}

void Tracer::size_bulk_copy(const MemoryForm& form, int given_bytes, TracedAccess& access) {
  const TensorMap* map = access.buffer < 0 ? nullptr : &world_.memory.buffers()[access.buffer].tensor_map;
  if (form.window != Window::tile) {
    access.width_bytes = std::max(given_bytes, 1);
  } else if (map != nullptr && !map->box.empty()) {
    access.width_bytes = static_cast<int>(map->box[0]) * map->element_bytes;
  } else {
    world_.assumptions.insert(
        "A tensor map is not among the arguments, so its tiles are taken to be contiguous and to share evenly the "
        "bytes that their barrier expects; pass it as in f16[4096x4096]:box(64x64).");
    if (form.access.direction != Direction::load) unsized_copies_.clear();
    unsized_copies_.push_back(trace.accesses.size() - 1);
    const u32 bytes = expected_bytes_ > 0 ? std::min<u32>(expected_bytes_, max_tile_bytes) : unknown_tile_bytes;
    for (const std::size_t index : unsized_copies_) {
      trace.accesses[index].width_bytes =
          static_cast<int>(round_up(ceil_div(bytes, std::ssize(unsized_copies_)), sector_bytes));
    }
  }
}

}  // namespace roofcast::sass
