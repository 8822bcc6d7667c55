#include <cassert>
#include <unordered_map>

#include "roofcast/sass/run/machine.hpp"
#include "roofcast/sass/run/taint_rules.hpp"

namespace roofcast::sass {
namespace {

constexpr Effort word_effort = 16;  // Each thread that loads or stores a value costs this.

/// These stand in where a tensor's layout is unknown. They keep distinct tiles apart, whatever their shape.
constexpr std::array<u64, 5> spreading_strides{1 << 10, 1 << 22, u64{1} << 32, u64{1} << 35, u64{1} << 37};

u32 extended(u32 word, const Addresses& at) {
  const u32 sign = at.form.sign_extends ? 1U << (8 * at.word_bytes() - 1) : 0;
  return (word ^ sign) - sign;
}

/// A counter starts from zero unless its contents are given, since random ones would be no counter's.
bool has_given_count(const Contents& contents, i64 offset_bytes) {
  if (contents.known) return contents.known(offset_bytes, sizeof(u32)).has_value();
  return contents.kind == Contents::Kind::data || contents.kind == Contents::Kind::ramp;
}

/// Blocks take turns at a counter along the axes on which its place stays the same.
struct Turns {
  u32 own = 0;
  u32 count = 1;
};

Turns turns_at(const Addresses& at, const BlockIndex& block, const Dim3& grid) {
  const Taint place = at.taint();
  Turns turns;
  // Nothing tells which other blocks come to a counter that data picks.
  if (at.space != Space::global || (place & taint::any_source) != 0) return turns;
  const std::array sides{grid.x, grid.y, grid.z};
  for (int axis = 0; axis < taint::grid_axes; ++axis) {
    if ((place & taint::varies(axis)) != 0) continue;
    turns.own += static_cast<u32>(block[axis]) * turns.count;
    turns.count *= static_cast<u32>(sides[axis]);
  }
  return turns;
}

}  // namespace

void Machine::load(const Effect& effect, const Mask& mask) {
  const Addresses at(*this, effect, mask);
  Memories::Reader read(visible_memories(), world.memory, at);
  Value result;
  if (at.uniform() && at.space != Space::local) {
    result = Value(extended(read(mask.first() == mask.last() ? thread_of(mask.first()) : -1, at.offset(0)), at));
  } else {
    at.fill(offsets_, mask);
    result = Value(pool);
    u32* words = result.writable(pool);
    mask.for_each([&](int lane) { words[lane] = extended(read(thread_of(lane), offsets_[lane]), at); });
    world.effort += word_effort * mask.count();
    result.simplify(mask);
  }
  Taint contents = taint_of_contents(*this, at, read.found);
  if (at.space == Space::constant && result.uniform()) contents |= world.memory.constant_taint(at.form.bank, result[0]);
  result.taint = taint_of_load(*this, at, read.found, contents);
  listener_->on_load(*this, at, mask, contents);
  values_[effect.out.low] = std::move(result);
}

void Machine::store(const Effect& effect, const Mask& mask) {
  const Addresses at(*this, effect, mask);
  if (at.space == Space::constant || (at.space == Space::global && !world.kernel.kept_stores.contains(effect.form)))
    return;
  const Value& stored = values_[effect.in[address_inputs]];
  bool changed = false;
  at.fill(offsets_, mask);
  mask.for_each([&](int lane) { changed |= memories.write(at, lane, offsets_[lane], stored[lane], stored.taint); });
  world.effort += word_effort * mask.count();
  if (changed) note_change();
}

void Machine::combine(const Effect& effect, const Mask& mask) {
  const Addresses at(*this, effect, mask);
  const Value &operand = values_[effect.in[address_inputs]], &compared = values_[effect.in[address_inputs + 1]];
  Value old(pool);
  u32* words = old.writable(pool);
  Memories::Reader read(memories, world.memory, at);
  Taint contents = 0;
  bool changed = false;
  at.fill(offsets_, mask);
  mask.for_each([&](int lane) {
    words[lane] = read(lane, offsets_[lane]);
    contents = read.found.stored | (read.found.initial ? world.memory.buffer_taint(at.buffer) : 0);
    const auto word = static_cast<u32>(at.form.atomic(words[lane], operand[lane], compared[lane]));
    if (at.space != Space::constant)
      changed |= memories.write(at, lane, offsets_[lane], word, operand.taint | compared.taint | contents);
  });
  world.effort += word_effort * mask.count();
  if (changed) note_change();
  const Taint lasting = taint_of(*this, effect) & (taint::any_block | taint::any_source);
  old.taint = taint::non_affine(lasting | contents | open_loops) | taint::thread | taint::exchanged;
  listener_->on_load(*this, at, mask, contents);
  values_[effect.out.low] = std::move(old);
}

void Machine::note_change() {
  ++memory_changes;
  storing_loops = open_loops;
}

// One block runs for all, so each block that shares a counter is taken to add as much to it, in launch order.
void Machine::take_tickets(const Effect& effect, const Mask& mask) {
  const Addresses at(*this, effect, mask);
  const Value& amount = values_[effect.in[address_inputs]];
  const Taint from = taint::non_affine(taint_of(*this, effect) | taint::any_block) | taint::thread | taint::exchanged;
  // A register counts the rounds, since a skip moves registers and not memory.
  const Slot rounds_slot = effect.in[address_inputs + 1];
  u32& run = rounds_run_[rounds_slot];
  if (host_ != nullptr && host_->rounds_run_.contains(rounds_slot)) run = host_->rounds_run_.at(rounds_slot);
  const u32 skipped = std::max(values_[rounds_slot][mask.first()], run) - run;

  struct Counter {
    u32 added = 0;  ///< This block has added it in this round.
    u32 first_ticket = 0;
  };
  std::unordered_map<i64, Counter> counters;
  Value old(pool, from);
  u32* words = old.writable(pool);
  at.fill(offsets_, mask);
  mask.for_each([&](int lane) {
    Counter& counter = counters[offsets_[lane]];
    words[lane] = std::exchange(counter.added, counter.added + amount[lane]);
  });
  const Turns turns = turns_at(at, block_, world.launch.grid);
  Memories::Reader read(visible_memories(), world.memory, at);
  bool advanced = false;
  for (auto& [offset_bytes, counter] : counters) {
    read.found.initial = false;
    u32 count = read(thread_of(mask.first()), offset_bytes);
    if (read.found.initial && !has_given_count(world.memory.buffers()[at.buffer].contents, offset_bytes)) count = 0;
    count += skipped * turns.count * counter.added;
    counter.first_ticket = count + turns.own * counter.added;
    if (at.space != Space::constant) memories.write(at, -1, offset_bytes, count + turns.count * counter.added, from);
    advanced |= counter.added != 0;
  }
  mask.for_each([&](int lane) { words[lane] += counters[offsets_[lane]].first_ticket; });
  world.effort += 8 * word_effort * mask.count();
  old.simplify(mask);
  listener_->on_load(*this, at, mask, 0);
  run += skipped + u32{advanced};
  values_[effect.out.high] = Value(run, from);
  values_[effect.out.low] = std::move(old);
}

void Machine::read_tile_stride(const Effect& effect, const Mask& mask) {
  const Addresses at(*this, effect, mask);
  assert(at.buffer >= 0);
  const TensorMap& map = world.memory.buffers()[at.buffer].tensor_map;
  const u64 stride_bytes =
      effect.word < std::ssize(map.strides_bytes) ? map.strides_bytes[effect.word] : spreading_strides.at(effect.word);
  values_[effect.out.low] = Value(static_cast<u32>(stride_bytes));
  values_[effect.out.high] = Value(static_cast<u32>(stride_bytes >> 32));
}

}  // namespace roofcast::sass
