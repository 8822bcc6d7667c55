#include <algorithm>
#include <unordered_map>

#include "roofcast/base/format.hpp"
#include "roofcast/base/units.hpp"
#include "roofcast/sass/decode/windows.hpp"
#include "roofcast/sass/run/contents.hpp"
#include "roofcast/sass/run/machine.hpp"

namespace roofcast::sass {
namespace {

constexpr Effort address_effort = 1;      // per thread
constexpr Effort word_effort = 16;        // per thread that loads or stores a value
constexpr Effort new_pattern_effort = 8;  // per thread; it also bounds the memory that patterns take

constexpr std::size_t max_kept_executions = 2048;

/// Brings any address, however wild, within a region, so that differences of offsets cannot overflow.
i64 within_region(u64 offset) { return static_cast<i64>(offset << (64 - region_bits)) >> (64 - region_bits); }

i64 texel_offset(const Buffer& texture, i64 x, i64 y, bool x_in_bytes) {
  const i64 texel_bytes = std::max(texture.texel_bytes, 1), bytes = texture.bytes > 0 ? texture.bytes : i64{1} << 32;
  const i64 pitch_bytes = texture.pitch_bytes > 0 ? texture.pitch_bytes : bytes;
  const i64 column = std::min(x_in_bytes ? x : x * texel_bytes, pitch_bytes - texel_bytes);
  return std::max<i64>(std::min(y, bytes / pitch_bytes - 1), 0) * pitch_bytes + std::max<i64>(column, 0);
}

u32 extended(u32 word, int bytes, bool is_signed) {
  const u32 sign = is_signed ? 1U << (8 * bytes - 1) : 0;
  return (word ^ sign) - sign;
}

}  // namespace

u64 Machine::address(const Effect& effect, int thread) const {
  const MemoryForm& form = world.kernel.forms[effect.form];
  const u64 base = joined_words(values_[effect.in[0]], values_[effect.in[1]], thread) << form.shift;
  const u64 extra = joined_words(values_[effect.in[2]], values_[effect.in[3]], thread);
  if (form.window == Window::tile) return base;
  const u64 sum = base + extra + form.offset_bytes;
  return form.window == Window::generic ? sum : static_cast<i32>(sum);
}

Machine::Target Machine::target_of(const Effect& effect, const Mask& mask) {
  const int thread = mask.first();
  switch (world.kernel.forms[effect.form].window) {
    case Window::shared:
      return {Space::shared};
    case Window::local:
      return {Space::local};
    case Window::constant:
      return {Space::constant};
    case Window::texture:
      return {Space::texture, world.memory.texture_buffer(values_[effect.in[2]][thread])};
    case Window::tile:
      return {Space::global,
              world.memory.mapped_buffer(joined_words(values_[effect.in[2]], values_[effect.in[3]], thread))};
    case Window::generic:
      break;
  }
  const u64 first = address(effect, thread), region = region_of(first);
  if (region == shared_region) return {Space::shared, -1, start_of(region)};
  if (region == local_region) return {Space::local, -1, start_of(region)};
  if (region == parameter_region) return {Space::constant, -1, start_of(region)};
  return {Space::global, world.memory.buffer_at(first), start_of(region)};
}

i64 Machine::offset(const Effect& effect, const Target& target, int thread) const {
  const MemoryForm& form = world.kernel.forms[effect.form];
  if (target.space == Space::texture) {
    const auto x = static_cast<i32>(values_[effect.in[0]][thread]), y = static_cast<i32>(values_[effect.in[1]][thread]);
    return texel_offset(world.memory.buffers()[target.buffer].buffer, x, y, form.x_in_bytes);
  }
  return within_region(address(effect, thread) - target.start) & -i64{form.access.width_bytes};
}

bool Machine::has_one_address(const Effect& effect) const {
  return std::all_of(effect.in.begin(), effect.in.begin() + address_inputs,
                     [&](Slot slot) { return values_[slot].uniform(); });
}

void Machine::fill_offsets(const Effect& effect, const Target& target, const Mask& mask) {
  const MemoryForm& form = world.kernel.forms[effect.form];
  const Value& low = values_[effect.in[0]];
  const auto uniform = [&](int input) { return values_[effect.in[input]].uniform(); };
  world.effort += address_effort * warp_size * std::popcount(mask.warps);
  if (target.space == Space::texture || low.uniform() || !uniform(1) || !uniform(2) || !uniform(3)) {
    const i64 first = offset(effect, target, mask.first());
    const bool alike = has_one_address(effect);
    mask.for_each([&](int thread) { offsets_[thread] = alike ? first : offset(effect, target, thread); });
    return;
  }
  // Only the low word varies, which is the rule. Flipping the top bit of a 32-bit address makes it count as signed.
  const u32 flip = form.window == Window::generic || form.window == Window::tile ? 0 : 0x80000000;
  const int shift = form.shift;
  const i64 alignment = -i64{form.access.width_bytes};
  const i64 rest = within_region(address(effect, mask.first()) - target.start) - ((low[mask.first()] << shift) ^ flip);
  for_each_bit(mask.warps, [&](std::size_t warp) {
    const u32* words = low.words() + warp * warp_size;
    i64* offsets = offsets_.data() + warp * warp_size;
    for (int lane = 0; lane < warp_size; ++lane) offsets[lane] = (rest + ((words[lane] << shift) ^ flip)) & alignment;
  });
}

Placement Machine::place(const Effect& effect, const Target& target, const Mask& mask) {
  const auto identity = [&](int input) {
    return values_[effect.in[input]].uniform() ? 0 : values_[effect.in[input]].identity();
  };
  const bool memorable = target.space != Space::texture && identity(2) == 0 && identity(3) == 0;
  const MemoryForm& form = world.kernel.forms[effect.form];
  const std::array<u64, 4> key{identity(0), identity(1), static_cast<u64>(form.shift),
                               static_cast<u64>(form.access.width_bytes)};
  for (const Remembered& known : remembered_) {
    if (memorable && known.key == key && known.mask == mask)
      return {known.pattern, offset(effect, target, mask.first())};
  }
  fill_offsets(effect, target, mask);
  const std::size_t patterns = world.patterns.size();
  const Placement placement = world.patterns.intern(offsets_, mask);
  world.effort += (world.patterns.size() > patterns ? new_pattern_effort : address_effort) * world.threads;
  if (memorable) remembered_[next_remembered_++ % remembered_.size()] = {key, mask, placement.pattern};
  return placement;
}

void Machine::record_access(const Effect& effect, const Mask& mask) {
  const MemoryForm& form = world.kernel.forms[effect.form];
  TracedAccess& access =
      trace.accesses.emplace_back(TracedAccess{effect.form, Space::global, -1, form.access.width_bytes});
  if (!mask.any()) return;
  const Value& taking_part = values_[effect.in[address_inputs]];
  steering |= taking_part.taint;
  Mask active = taking_part.where(true, mask);
  if (!active.any()) return;
  if (form.access.bulk) for_each_bit(active.warps, [&](int warp) { active.lanes[warp] &= 0 - active.lanes[warp]; });
  const Target target = target_of(effect, active);
  for (int i = 0; i < address_inputs; ++i) access.taint |= values_[effect.in[i]].taint;
  addressing |= access.taint;
  access.space = target.space;
  access.buffer = target.buffer;
  access.first = place(effect, target, active);
  access.threads = static_cast<float>(world.patterns[access.first.pattern].threads);
  if (target.space == Space::texture)
    access.width_bytes = std::max(world.memory.buffers()[target.buffer].buffer.texel_bytes, 4);
  if (target.space == Space::global && form.window == Window::generic) {
    check_reach(access);
    // A block that changes between buffers that it was handed, as in a ping-pong, is not reading a table.
    int& first = first_buffers_[effect.form];
    if (first < 0) first = access.buffer;
    if (first == access.buffer || (access.taint & taint::any_source) != 0) world.memory.join_table(access);
  }
  if (form.access.bulk) {
    size_bulk_copy(effect, active, access);
  } else if (access.cached() && trace.executions.size() < max_kept_executions) {
    trace.executions.push_back({effect.form, access.buffer, access.first, trace.basic_block_runs});
  }
  world.effort += 200;
}

/// Only addresses that follow from the launch alone count: assumed data may lead anywhere.
void Machine::check_reach(const TracedAccess& access) {
  if (access.buffer >= std::ssize(world.launch.buffers) ||
      ((access.taint | steering) & (taint::any_source | taint::stale)) != 0)
    return;
  const Buffer& buffer = world.launch.buffers[access.buffer].buffer;
  if (buffer.bytes == 0 || access.first.base_bytes + world.patterns[access.first.pattern].highest < buffer.bytes)
    return;
  if (!world.overrun_buffers.insert(access.buffer).second) return;
  warn(
      formatted("The kernel goes past the end of '{}', which has {}, so the time may be far too low; check the grid "
                "and the buffer's size, which counts scalars.",
                buffer.name, format_bytes(static_cast<double>(buffer.bytes))));
}

void Machine::load(const Effect& effect, const Mask& mask) {
  const MemoryForm& form = world.kernel.forms[effect.form];
  const Target target = target_of(effect, mask);
  const int bytes = std::min(form.access.width_bytes, 4);
  Taint from = taint_of(effect);
  if (target.buffer >= 0) {
    // Given contents are those at the start, which say nothing of what other blocks have published since.
    const bool may_be_published =
        world.blocks_publish || world.memory.buffers()[target.buffer].contents.kind == Contents::Kind::unstated;
    if (form.access.bypasses_l1 && !form.access.asynchronous && may_be_published && (from & open_loops) != 0) {
      from |= taint::published;
      world.published_sources |= world.memory.buffer_taint(target.buffer);
    }
    from |= world.memory.buffer_taint(target.buffer);
  }
  if (target.space == Space::shared || target.space == Space::local) from |= storing_loops;
  if (target.space == Space::shared) from |= taint::exchanged;
  const Machine& owner = host_ == nullptr ? *this : *host_;
  const bool in_block = target.space == Space::shared || target.space == Space::local;
  if (in_block && host_ != nullptr && host_->storing_loops != 0) from |= taint::stale | taint::varies(0);
  if (tally != nullptr && tally->loads_are_unknown && (from & taint::any_block) != 0) from |= taint::stale;
  std::optional<Contents> retyped;
  if (target.buffer >= 0 && !world.memory.buffers()[target.buffer].contents.typed)
    retyped.emplace(world.memory.buffers()[target.buffer].contents).element = form.used_as;
  const auto word_at = [&](int thread, i64 offset_bytes) {
    offset_bytes += i64{4} * effect.word;
    u32 word = 0;
    if (target.buffer >= 0) {
      word = read_contents(retyped ? *retyped : world.memory.buffers()[target.buffer].contents, target.buffer,
                           offset_bytes, bytes);
    } else if (target.space == Space::constant) {
      word = read_bytes(world.memory.bank(form.bank), offset_bytes, bytes);
    } else {
      // What was stored by a real run varies along its axes, which mean something else to a scout that starts there.
      Taint of_host = 0;
      Taint& into = host_ == nullptr ? from : of_host;
      word = target.space == Space::shared
                 ? owner.shared_.read(0, offset_bytes, bytes, into)
                 : owner.local_.read(host_ == nullptr ? thread : seats_[thread].thread, offset_bytes, bytes, into);
      from |= of_host & (taint::any_source | taint::thread);
    }
    return extended(word, bytes, form.sign_extends);
  };
  Value result;
  if (has_one_address(effect) && target.space != Space::local) {
    result = Value(word_at(0, offset(effect, target, 0)));
  } else {
    fill_offsets(effect, target, mask);
    result = Value(pool);
    u32* words = result.writable(pool);
    mask.for_each([&](int thread) { words[thread] = word_at(thread, offsets_[thread]); });
    world.effort += word_effort * mask.count();
    result.simplify(mask);
  }
  if (target.space == Space::constant && result.uniform()) from |= world.memory.constant_taint(form.bank, result[0]);
  result.taint = taint::non_affine(from);
  values_[effect.out.low] = std::move(result);
}

void Machine::store(const Effect& effect, const Mask& mask) {
  const MemoryForm& form = world.kernel.forms[effect.form];
  const Target target = target_of(effect, mask);
  if (target.space != Space::shared && target.space != Space::local) return;
  BlockMemory& memory = target.space == Space::shared ? shared_ : local_;
  const int bytes = std::min(form.access.width_bytes, 4);
  const bool atomic = effect.action == Action::shared_atomic;
  // Loops end while words stay, so a word's taint leaves them out and `storing_loops` stands in.
  Taint from = taint::non_affine(taint_of(effect) & (taint::any_block | taint::any_source | taint::thread));
  const Value& stored = values_[effect.in[address_inputs]];
  Value old = atomic ? Value(pool) : Value();
  u32* old_words = atomic ? old.writable(pool) : nullptr;
  bool changed = false;
  fill_offsets(effect, target, mask);
  mask.for_each([&](int thread) {
    const i64 offset_bytes = offsets_[thread] + i64{4} * effect.word;
    u32 word = stored[thread];
    if (atomic) {
      old_words[thread] = memory.read(0, offset_bytes, bytes, from);
      word = static_cast<u32>(form.atomic(old_words[thread], word, values_[effect.in[address_inputs + 1]][thread]));
    }
    changed |= memory.write(target.space == Space::shared ? 0 : thread, offset_bytes, bytes, word, from);
  });
  world.effort += word_effort * mask.count();
  if (changed) {
    ++memory_changes;
    storing_loops = open_loops;
  }
  old.taint = taint::non_affine(from | open_loops) | taint::thread | taint::exchanged;
  if (atomic) values_[effect.out.low] = std::move(old);
}

void Machine::take_tickets(const Effect& effect, const Mask& mask) {
  const Value &amount = values_[effect.in[address_inputs]], &total = values_[effect.in[address_inputs + 1]];
  const Taint from = taint::non_affine(taint_of(effect) | taint::any_block) | taint::thread | taint::exchanged;
  Value old(pool, from);
  u32* words = old.writable(pool);
  fill_offsets(effect, target_of(effect, mask), mask);
  std::unordered_map<i64, u32> taken;
  mask.for_each([&](int thread) {
    words[thread] = std::exchange(taken[offsets_[thread]], taken[offsets_[thread]] + amount[thread]);
  });
  world.effort += 8 * word_effort * mask.count();
  // Blocks take turns at a counter along the axes on which it stays the same. One that data picks starts at zero.
  const Taint place = values_[effect.in[0]].taint | values_[effect.in[2]].taint;
  trace.counter_axes = place & taint::any_block;
  const std::array sides{world.launch.grid.x, world.launch.grid.y, world.launch.grid.z};
  u32 turn = 0, turns = 1;
  for (int axis = 0; axis < taint::grid_axes; ++axis) {
    if ((place & taint::varies(axis)) != 0) continue;
    turn += static_cast<u32>(block_[axis]) * turns;
    turns *= static_cast<u32>(sides[axis]);
  }
  const u32 round = taken.size() == 1 && (place & taint::any_source) == 0 ? taken.begin()->second : 0;
  const u32 before = total[mask.first()];
  mask.for_each([&](int thread) { words[thread] += before + turn * round; });
  old.simplify(mask);
  values_[effect.out.high] = Value(before + round * turns, from);
  values_[effect.out.low] = std::move(old);
}

}  // namespace roofcast::sass
