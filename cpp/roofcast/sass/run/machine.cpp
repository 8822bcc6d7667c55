#include "roofcast/sass/run/machine.hpp"

#include <algorithm>

#include "roofcast/sass/run/contents.hpp"
#include "roofcast/sass/run/indices.hpp"

namespace roofcast::sass {
namespace {

constexpr Effort effect_effort = 25;
constexpr Effort warp_effort = 30;

void run_on_warp(const Effect& effect, const std::array<const u32*, max_inputs>& in, u32 active, u32* low, u32* high) {
  if (effect.exchange != nullptr) return effect.exchange(in.data(), active, low, high);
  static constexpr auto every_lane = [] {
    std::array<u32, warp_size> words{};
    words.fill(all_lanes);
    return words;
  }();
  const auto place = [](const u32* words) { return reinterpret_cast<std::uintptr_t>(words); };
  LanePlaces at{{}, place(low), place(high), place(every_lane.data())};
  std::ranges::transform(in, at.in.begin(), place);
  effect.warp(at, 0);
}

}  // namespace

Machine::Machine(World& shared, int lane_count)
    : world(shared),
      lanes(lane_count),
      pool(static_cast<int>(round_up(lanes, warp_size))),
      all_threads(Mask::of_first(lanes)),
      values_(max_variables),
      shared_(1),
      local_(lanes),
      offsets_(round_up(lanes, warp_size)) {
  values_.reserve(max_variables + world.kernel.givens.size());
  for (const Given& given : world.kernel.givens) values_.push_back(given_value(given));
}

Value Machine::given_value(const Given& given) {
  if (given.kind == Given::Kind::number || block_axis(given) >= 0) return Value(given.value);
  if (given.kind == Given::Kind::bank_word) {
    const u32 word = read_bytes(world.memory.bank(given.bank), given.value, 4);
    return Value(word, world.memory.constant_taint(given.bank, word));
  }
  if (given.kind != Given::Kind::special) {
    return Value(static_cast<u32>(world.memory.symbol_address(given.symbol) >>
                                  (given.kind == Given::Kind::symbol_high ? 32 : 0)));
  }
  Value value(pool, taint::thread);
  u32* words = value.writable(pool);
  for (int thread = 0; thread < round_up(lanes, warp_size); ++thread)
    words[thread] = index_of_thread(static_cast<Special>(given.value), thread, world.launch.block);
  value.simplify(all_threads);
  return value;
}

void Machine::start(const BlockIndex& block) {
  reset();
  block_ = block;
  first_buffers_.assign(world.kernel.forms.size(), -1);
  for (std::size_t i = 0; i < world.kernel.givens.size(); ++i) {
    const int axis = block_axis(world.kernel.givens[i]);
    if (axis >= 0) values_[max_variables + i] = Value(static_cast<u32>(block[axis]), taint::varies(axis));
  }
}

void Machine::reset() {
  std::fill_n(values_.begin(), world.kernel.variable_count, Value());
  trace = {};
  steering = addressing = 0;
  guides.clear();
  waiting_taints_.clear();
  effort_at_start = world.effort;
  shared_.clear();
  local_.clear();
  last_copy_on_barrier_.clear();
  unsized_copies_.clear();
  expected_bytes_ = 0;
}

void Machine::forget(Taint bits) {
  for (Slot slot = 0; slot < world.kernel.variable_count; ++slot) values_[slot].taint &= ~bits;
  for (Taint* gathered : {&steering, &addressing}) *gathered &= ~bits;
  unsized_copies_.clear();
}

void Machine::warn(std::string sentence) {
  if (tally == nullptr) world.warnings.insert(std::move(sentence));
}

void Machine::assume(std::string sentence) {
  if (tally == nullptr) world.assumptions.insert(std::move(sentence));
}

void Machine::note_decision(int instruction, Taint from, const Mask& chosen, const Mask& mask, Taint exits) {
  steering |= from;
  // That a loop's own counter ends it is no news to anyone who looks inside it.
  if (!taint::is_non_affine_along(from, exits)) from &= ~exits;
  if ((from & taint::any_axis) == 0) return;
  if (tally != nullptr) return tally->note_decision(instruction, from, mask, chosen);
  guides[instruction] = {true, from, {}, {}, mask, trace.basic_block_runs};
}

const Mask& Machine::execute(int index, const Mask& mask, const SlotSet& kept) {
  const Instruction& instruction = world.kernel.instructions[index];
  const bool scouting = tally != nullptr;
  if (scouting && !instruction.steers) return guarded_ = mask;
  const Mask* active = &mask;
  Taint guard_taint = 0;
  if (instruction.guard != no_slot) {
    guarded_ = values_[instruction.guard].where(!instruction.guard_inverted, mask);
    guard_taint = values_[instruction.guard].taint;
    if (guarded_ != mask) active = &guarded_;
    if (instruction.accesses > 0) {
      note_decision(index, guard_taint, *active, mask);
    } else if (instruction.exit == Exit::onward && !scouting) {
      const float passing = static_cast<float>(active->count()) / static_cast<float>(std::popcount(mask.warps));
      trace.events.push_back({Event::Kind::guard_note, false, index, 0, passing});
    }
  }
  if (instruction.awaits && !scouting)
    trace.events.push_back({Event::Kind::wait_note, false, index, 0, std::numeric_limits<std::uint8_t>::max()});
  for (const Effect& effect : instruction.effects) {
    if (scouting && (!effect.steers || effect.action == Action::access)) continue;
    if (effect.action == Action::count_values || effect.action == Action::sleep) {
      if (!active->any()) continue;
      effect.action == Action::sleep ? note_sleep(effect, *active, index) : count_values(effect, *active, index);
      continue;
    }
    if (effect.action != Action::move) {
      if (active->any() || effect.action == Action::access) run(effect, *active);
      continue;
    }
    Value& destination = values_[effect.out.low];
    const Value& source = values_[effect.in[0]];
    if (effect.replaces && !kept[effect.out.low]) {
      destination = active->any() ? source : Value();
    } else if (active == &mask && !kept[effect.out.low]) {
      destination = source;
      destination.taint |= taint::non_affine(guard_taint);
    } else {
      destination.blend(source, *active, pool);
      if (active == &mask && &source != &destination)
        waiting_taints_.emplace_back(effect.out.low, std::exchange(destination.taint, 0));
      destination.taint |= (active->any() ? source.taint : 0) | taint::non_affine(guard_taint);
      world.effort += warp_effort * std::popcount(active->warps);
    }
  }
  world.effort += effect_effort * (1 + std::ssize(instruction.effects));
  return *active;
}

void Machine::end_basic_block() {
  for (const auto& [slot, from] : waiting_taints_) values_[slot].taint |= from;
  waiting_taints_.clear();
}

void Machine::run(const Effect& effect, const Mask& mask) {
  switch (effect.action) {
    case Action::compute:
      if (effect.single == nullptr && lanes_unrelated_) return exchange_alone(effect);
      compute(effect, mask);
      if (effect.single == nullptr) mark_exchanged(effect, mask);
      return;
    case Action::compare:
      compute(effect, mask);
      return note_comparison(effect, mask);
    case Action::unknown_value:
      values_[effect.out.low] =
          Value(std::bit_cast<u32>(1.0F),
                world.memory.assumed_taint(
                    "results that are not worked out, such as those of tensor cores, taken to be 1.0"));
      return;
    case Action::block_reduce:
      return count_threads(effect, mask);
    case Action::ticket:
      return take_tickets(effect, mask);
    case Action::access:
      return record_access(effect, mask);
    case Action::load:
      return load(effect, mask);
    case Action::store:
    case Action::shared_atomic:
      return store(effect, mask);
    case Action::tile_stride:
      return read_tile_stride(effect, mask);
    default:
      return follow_barrier(effect, mask);
  }
}

Taint Machine::taint_of(const Effect& effect) const {
  Taint result = 0;
  for (int i = 0; i < effect.input_count; ++i) {
    const Taint input = values_[effect.in[i]].taint;
    result |= effect.non_affine_inputs >> i & 1 ? taint::non_affine(input) : input;
  }
  if (!effect.product) return result;
  const Taint a = values_[effect.in[0]].taint, b = values_[effect.in[1]].taint;
  // A hash, or the inverse by which compilers test a remainder, is meant to overflow.
  const auto overflows = [&](const Value& factor) {
    constexpr i32 huge = 1 << 22;
    return effect.out.high == no_slot && factor.uniform() && std::abs(i64{static_cast<i32>(factor[0])}) >= huge &&
           factor[0] % 16 != 0;
  };
  if (overflows(values_[effect.in[1]]) && (b & taint::any_axis) == 0) return taint::non_affine(result);
  const bool across_grid = (a & taint::any_block) != 0 && (b & taint::any_block) != 0;
  return result | taint::non_affine((a & b) | (across_grid ? (a | b) & taint::any_block : 0));
}

void Machine::compute(const Effect& effect, const Mask& mask) {
  const Taint from = taint_of(effect);
  const bool wide = effect.out.high != no_slot;
  std::array<const u32*, max_inputs> in{};
  u32 varying = 0;
  for (int i = 0; i < effect.input_count; ++i) {
    in[i] = values_[effect.in[i]].words();
    varying |= u32{!values_[effect.in[i]].uniform()} << i;
  }
  if (varying == 0 && effect.single != nullptr) {
    u32 low = 0, high = 0;
    effect.single(in.data(), 1, &low, &high);
    values_[effect.out.low] = Value(low, from);
    if (wide) values_[effect.out.high] = Value(high, from);
    return;
  }
  std::array<std::array<u32, warp_size>, max_inputs> repeated;
  for_each_bit(~varying & ((1U << effect.input_count) - 1), [&](int i) {
    repeated[i].fill(*in[i]);
    in[i] = repeated[i].data();
  });
  Value low(pool, from), high = wide ? Value(pool, from) : Value();
  u32* low_words = low.writable(pool);
  u32* high_words = wide ? high.writable(pool) : low_words;
  const auto first = in;
  for_each_bit(mask.warps, [&](std::size_t warp) {
    for_each_bit(varying, [&](int i) { in[i] = first[i] + warp * warp_size; });
    run_on_warp(effect, in, mask.lanes[warp], low_words + warp * warp_size, high_words + warp * warp_size);
  });
  world.effort += warp_effort * (effect.single == nullptr ? 4 : 1) * (2 + std::popcount(mask.warps));
  low.simplify(mask);
  high.simplify(mask);
  values_[effect.out.low] = std::move(low);
  if (wide) values_[effect.out.high] = std::move(high);
}

/// Where lanes are unrelated, an exchange gives each its own value back, as it does where a warp agrees. A vote has its
/// outcome second; a shuffle and an election, which have more inputs and none, succeed.
void Machine::exchange_alone(const Effect& effect) {
  constexpr int inputs_of_vote = 2;
  const Value own = effect.input_count > 0 ? values_[effect.in[0]] : Value(1);
  values_[effect.out.low] = own;
  values_[effect.out.high] = effect.input_count == inputs_of_vote ? own : Value(1);
}

/// Marks a result unless `exchange_alone` would have given the same.
void Machine::mark_exchanged(const Effect& effect, const Mask& mask) {
  Value& result = values_[effect.out.low];
  bool same = effect.input_count > 0;
  mask.for_each([&](int thread) { same = same && result[thread] == values_[effect.in[0]][thread]; });
  const Taint own = taint::thread | (same ? 0 : taint::exchanged);
  result.taint |= own;
  values_[effect.out.high].taint |= own;
}

void Machine::note_sleep(const Effect& effect, const Mask& mask, int instruction) {
  constexpr u32 longest_sleep_ns = 1'000'000;  // PTX ISA, "nanosleep"
  const Value& duration = values_[effect.in[0]];
  steering |= duration.taint;
  const auto sleep_ns = static_cast<float>(std::min(duration[mask.first()], longest_sleep_ns));
  trace.events.push_back({Event::Kind::sleep_note, false, instruction, 0, sleep_ns});
}

void Machine::note_comparison(const Effect& effect, const Mask& mask) {
  Taint& from = values_[effect.out.low].taint;
  if (effect.steers && (from & taint::any_axis) != 0) {
    if (tally != nullptr) {
      tally_comparison(effect, mask);
    } else {
      const int right = (effect.input_count - 1) / 2;
      guides[std::ssize(world.kernel.instructions) + effect.word] = {
          false, from, values_[effect.in[0]], values_[effect.in[right]], mask, trace.basic_block_runs};
    }
  }
  if ((from & open_loops) == 0) return;
  from |= taint::comparison(effect.word);
  const int operands = effect.input_count - 1;
  Comparison& noted = comparisons.emplace_back(Comparison{&effect, {}, values_[effect.in[operands]][0], from, mask});
  for (int i = 0; i < operands; ++i) noted.operands[i] = values_[effect.in[i]];
}

void Machine::count_values(const Effect& effect, const Mask& mask, int instruction) {
  const Value& value = values_[effect.in[0]];
  std::ptrdiff_t distinct = 0;
  for_each_bit(mask.warps, [&](int warp) {
    std::array<u32, warp_size> words{};
    auto end = words.begin();
    for_each_bit(mask.lanes[warp], [&](int lane) { *end++ = value[warp * warp_size + lane]; });
    std::sort(words.begin(), end);
    distinct += std::unique(words.begin(), end) - words.begin();
  });
  const float per_warp = static_cast<float>(distinct) / static_cast<float>(std::popcount(mask.warps));
  trace.events.push_back({Event::Kind::values_note, false, instruction, 0, per_warp});
  world.effort += 10 * Effort{mask.count()};
}

void Machine::count_threads(const Effect& effect, const Mask& mask) {
  const Value& truth = values_[effect.in[0]];
  if (lanes_unrelated_) {
    values_[effect.out.low] = truth;
    values_[effect.out.high] = Value(1);
    return;
  }
  values_[effect.out.low] = Value(truth.where(true, mask).count(), truth.taint | taint::exchanged);
  values_[effect.out.high] = Value(mask.count());
}

}  // namespace roofcast::sass
