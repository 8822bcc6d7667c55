#include "roofcast/sass/run/tracer.hpp"

#include <algorithm>
#include <cassert>

#include "roofcast/sass/run/hashing.hpp"
#include "roofcast/sass/run/machine.hpp"

namespace roofcast::sass {
namespace {

float per_warp(std::ptrdiff_t count, const Mask& mask) {
  return static_cast<float>(count) / static_cast<float>(std::popcount(mask.warps));
}

}  // namespace

Tracer::Tracer(const Machine& machine) : world_(machine.world), offsets_(round_up(machine.lanes, warp_size)) {}

void Tracer::clear() {
  assert(bend_axes_ == 0);
  trace = {};
  steering = addressing = 0;
  guides.clear();
  first_buffers_.assign(world_.kernel.forms.size(), -1);
  last_copy_on_barrier_.clear();
  unsized_copies_.clear();
  expected_bytes_ = 0;
}

void Tracer::on_basic_block(Machine& /*machine*/, int basic_block, const Mask& mask) {
  basic_block_event_ = trace.events.size();
  trace.events.push_back({Event::Kind::basic_block, false, basic_block, mask.warps, per_warp(mask.count(), mask)});
  ++trace.basic_block_runs;
}

void Tracer::on_instruction(Machine& machine, int instruction, const Mask& mask, const Mask& passing) {
  const Instruction& code = world_.kernel.instructions[instruction];
  if (code.guard != no_slot && code.accesses > 0) {
    on_decision(machine, instruction, machine[code.guard].taint, passing, mask, 0);
  } else if (code.guard != no_slot && code.exit == Exit::onward) {
    trace.events.push_back({Event::Kind::guard_note, false, instruction, 0, per_warp(passing.count(), mask)});
  }
  if (code.awaits)
    trace.events.push_back({Event::Kind::wait_note, false, instruction, 0, std::numeric_limits<std::uint8_t>::max()});
}

void Tracer::on_request(Machine& machine, int instruction, const Effect& effect, const Mask& mask) {
  if (effect.action == Action::access)
    return record_access(machine, world_.kernel.instructions[instruction], effect, mask);
  if (!mask.any()) return;
  const Value& operand = machine[effect.in[0]];
  if (effect.action == Action::sleep) return note_sleep(operand, mask, instruction);
  if (effect.action == Action::count_values) return count_values(operand, mask, instruction);
  follow_barrier(effect.action, operand[mask.first()]);
}

void Tracer::on_result(Machine& machine, int instruction, const Effect& effect, const Mask& mask) {
  // A comparison's turn can be foreseen, and sums of floats are judged by the comparisons that they reach.
  const Pipe pipe = world_.kernel.instructions[instruction].operation.pipe;
  if (!effect.steers || effect.action == Action::compare || pipe == Pipe::fp32 || pipe == Pipe::fp64) return;
  const auto varies = [&](int input) { return (machine[effect.in[input]].taint & bend_axes_) != 0; };
  u32 bent = effect.action == Action::compute && effect.single != nullptr ? effect.non_affine_inputs : ~0U;
  if (effect.product && varies(0) && varies(1)) bent |= 0b11;
  for (int i = 0; i < effect.input_count; ++i) {
    if ((bent >> i & 1) == 0 || !varies(i)) continue;
    const Value& value = machine[effect.in[i]];
    u64 sum = value[mask.first()];
    if (!value.uniform()) mask.for_each([&](int thread) { sum = 3 * sum + value[thread]; });
    bends += mixed(instruction * max_inputs + i, sum);
  }
}

void Tracer::on_comparison(Machine& machine, const Effect& effect, const Mask& mask) {
  const int right = (effect.input_count - 1) / 2;
  guides[std::ssize(world_.kernel.instructions) + effect.word] = {
      false, machine[effect.out.low].taint, machine[effect.in[0]], machine[effect.in[right]],
      mask,  trace.basic_block_runs};
}

void Tracer::on_decision(Machine& /*machine*/, int instruction, Taint from, const Mask& /*chosen*/, const Mask& mask,
                         Taint exits) {
  steering |= from;
  if (const Taint news = news_of(from, exits); (news & taint::any_axis) != 0)
    guides[instruction] = {true, news, {}, {}, mask, trace.basic_block_runs};
}

void Tracer::on_exit(Machine& /*machine*/, const Mask& mask, const Mask& taken) {
  Event& event = trace.events[basic_block_event_];
  assert(event.kind == Event::Kind::basic_block);
  const Instruction& last = world_.kernel.instructions[world_.kernel.basic_blocks[event.index].end - 1];
  event.taken = last.exit != Exit::end && 2 * std::popcount(taken.warps) >= std::popcount(mask.warps);
}

void Tracer::on_forget(Taint bits) {
  steering &= ~bits;
  addressing &= ~bits;
  unsized_copies_.clear();
}

void Tracer::note_sleep(const Value& duration, const Mask& mask, int instruction) {
  constexpr u32 longest_sleep_ns = 1'000'000;  // The PTX ISA gives this under "nanosleep".
  steering |= duration.taint;
  const auto sleep_ns = static_cast<float>(std::min(duration[mask.first()], longest_sleep_ns));
  trace.events.push_back({Event::Kind::sleep_note, false, instruction, 0, sleep_ns});
}

void Tracer::count_values(const Value& value, const Mask& mask, int instruction) {
  std::ptrdiff_t distinct = 0;
  for_each_bit(mask.warps, [&](int warp) {
    std::array<u32, warp_size> words{};
    auto end = words.begin();
    for_each_bit(mask.lanes[warp], [&](int lane) { *end++ = value[warp * warp_size + lane]; });
    std::sort(words.begin(), end);
    distinct += std::unique(words.begin(), end) - words.begin();
  });
  trace.events.push_back({Event::Kind::values_note, false, instruction, 0, per_warp(distinct, mask)});
  world_.effort += 10 * Effort{mask.count()};
}

void Tracer::follow_barrier(Action action, u32 operand) {
  if (action == Action::expect_bytes) {
    if (operand > 0) expected_bytes_ = operand;
    unsized_copies_.clear();
  } else if (action == Action::signal_barrier) {
    last_copy_on_barrier_[operand] = ++bulk_copies_;
  } else if (const auto last = last_copy_on_barrier_.find(operand); last != last_copy_on_barrier_.end()) {
    float& outstanding = trace.events.back().amount;
    outstanding = std::min(outstanding, static_cast<float>(bulk_copies_ - last->second));
  }
}

}  // namespace roofcast::sass
