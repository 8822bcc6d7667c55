#include "roofcast/description/lower/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "roofcast/base/format.hpp"
#include "roofcast/description/lower/spills.hpp"
#include "roofcast/description/plan/unrolling.hpp"

namespace roofcast::description {
namespace {

constexpr float arithmetic_issue_distance = 4;  // Dependent instructions lie this far apart, from Volta on.
constexpr double most_copies = 1e9;

/// Holds straight code within which instructions can be reordered, and what ends it.
struct BasicBlock {
  std::vector<Run> runs;
  Run end;
};

void cut_into_basic_blocks(const Plan& plan, const std::vector<Action>& body, std::vector<int>& loops,
                           std::vector<BasicBlock>& basic_blocks) {
  const auto end_with = [&](Run run) {
    basic_blocks.back().end = std::move(run);
    basic_blocks.emplace_back();
  };
  for (const Action& action : body) {
    if (action.loop < 0) {
      Run run = run_of(plan, action, loops);
      if (run.operation.count > most_copies) fail("the kernel unrolls to more than {} instructions", most_copies);
      if (ends_basic_block(run.operation)) {
        end_with(std::move(run));
      } else {
        basic_blocks.back().runs.push_back(std::move(run));
      }
      continue;
    }
    const PlannedLoop& loop = plan.loops[action.loop];
    if (!loop.straight) end_with({.kind = Run::Kind::loop_start, .guard = action.guard, .loop = action.loop});
    loops.push_back(action.loop);
    cut_into_basic_blocks(plan, loop.body, loops, basic_blocks);
    loops.pop_back();
    if (!loop.straight) end_with({.kind = Run::Kind::loop_end, .loop = action.loop});
  }
}

std::uint16_t token_bit(Token token) { return token == no_token ? 0 : static_cast<std::uint16_t>(1U << token); }

/// Offsets that the compiler knows are part of the instruction; every other address takes a multiply-add or two adds.
void add_pointer_arithmetic(const Plan& plan, std::vector<Run>& runs) {
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const Run& run = runs[index];
    if (run.reference < 0) continue;
    const Reference& reference = plan.references[run.reference];
    if (reference.access.space != Space::global) continue;
    const auto shares_pointer = [&](const Run& other) {
      if (other.reference < 0) return false;
      const Reference& earlier = plan.references[other.reference];
      return earlier.slot == reference.slot && earlier.address.same_terms(reference.address) &&
             (!reference.address.runtime || std::abs(static_cast<double>(earlier.address.constant) -
                                                     static_cast<double>(reference.address.constant)) < line_bytes);
    };
    const auto here = runs.begin() + static_cast<std::ptrdiff_t>(index);
    if (!reference.own_address &&
        std::any_of(here - std::min<std::ptrdiff_t>(here - runs.begin(), 64), here, shares_pointer))
      continue;
    Run multiply{.operation = {.pipe = Pipe::integer_multiply, .count = run.addresses, .site = run.operation.site},
                 .guard = run.guard,
                 .loop = run.loop};
    Run add = multiply;
    add.operation.pipe = Pipe::integer;
    if (!reference.own_address) add.operation.count /= 2;
    // Many addresses are worked out among their accesses, not ahead of them.
    runs.insert(run.addresses > 2 ? here + 1 + static_cast<int>(reference.access.asynchronous) : here, {add, multiply});
    index += 2;
  }
}

/// Moves the loads that wait for nothing in the basic block, and the arithmetic before them, to its start.
void hoist_loads(const Plan& plan, std::vector<Run>& runs) {
  std::vector<Run> later;
  std::vector<const Reference*> stores;
  std::size_t early = 0;
  std::uint16_t signalled = 0;
  for (Run& run : runs) {
    const Reference* reference = run.reference < 0 ? nullptr : &plan.references[run.reference];
    bool stays = (run.operation.waits & signalled) != 0;
    if (reference == nullptr) {
      stays |= (run.operation.flops > 0 || run.operation.count > 2) && signalled != 0;
    } else if (reference->access.direction != Direction::load && !reference->access.asynchronous) {
      stays = true;
      stores.push_back(reference);
    } else {
      stays |= std::any_of(stores.rbegin(), stores.rend(),
                           [&](const Reference* store) { return may_alias(*store, *reference); });
    }
    signalled |= token_bit(run.operation.signals);
    if (stays) {
      later.push_back(std::move(run));
    } else {
      std::swap(runs[early++], run);
    }
  }
  std::move(later.begin(), later.end(), runs.begin() + static_cast<std::ptrdiff_t>(early));
}

/// The loads share the free registers, and their uses run among them. Only the last use waits for a run's end.
void overlap_loads(std::vector<Run>& runs, double share_in_flight) {
  std::uint16_t streaming = 0;
  for (Run& run : runs) {
    Operation& operation = run.operation;
    if (run.reference < 0 || operation.signals == no_token) continue;
    if (share_in_flight < 1) operation.chains = static_cast<float>(operation.count * share_in_flight);
    if (operation.count > 1) streaming |= token_bit(operation.signals);
  }
  std::uint16_t awaited_later = 0;
  for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
    Operation& operation = run->operation;
    awaited_later &= ~token_bit(operation.signals);
    if ((operation.waits & streaming) == 0 || operation.count <= 1) continue;
    operation.interleaved = true;
    const std::uint16_t waits = operation.waits;
    if (share_in_flight < 1 && run->reference < 0) operation.waits &= ~(awaited_later & streaming);
    awaited_later |= waits;
  }
}

/// Each instruction of a statement needs the one before it.
void chain_arithmetic(std::vector<Run>& runs) {
  for (std::size_t index = 0; index < runs.size(); ++index) {
    Operation& operation = runs[index].operation;
    if (operation.pipe == Pipe::fp32 || operation.pipe == Pipe::fp16) operation.register_reads = {1, 1};
    if (operation.pipe == Pipe::memory || operation.chains == 0 || operation.count > operation.chains) continue;
    const bool slow = operation.pipe == Pipe::special || operation.pipe == Pipe::shuffle ||
                      operation.pipe == Pipe::fp64 || operation.pipe == Pipe::special_register ||
                      operation.pipe == Pipe::convert_fp64;
    if (slow && index + 1 < runs.size()) {
      Operation& next = runs[index + 1].operation;
      operation.signals = result_token;
      next.waits |= token_bit(result_token);
      next.interleaved |= next.count > 1;
    } else if (operation.pipe != Pipe::uniform) {
      const float neighbours = operation.waits == 0 && operation.flops == 0 ? 2 : 1;  // Indices come in pairs.
      operation.stall_cycles =
          static_cast<std::uint8_t>(std::ceil(arithmetic_issue_distance / neighbours / operation.count));
    }
  }
}

/// A basic block in a loop is hotter than one outside, and then a long one than a short one.
std::pair<bool, double> heat(const Plan& plan, const BasicBlock& basic_block, const Pressure& pressure) {
  int loop = basic_block.runs.empty() ? -1 : basic_block.runs.front().loop;
  while (loop >= 0 && plan.loops[loop].straight) loop = plan.loops[loop].parent;
  return {loop >= 0, pressure.instructions};
}

}  // namespace

std::vector<Run> schedule(Plan& plan, const Setting& setting, const Architecture& architecture) {
  std::vector<BasicBlock> basic_blocks(1);
  std::vector<int> loops;
  cut_into_basic_blocks(plan, plan.body, loops, basic_blocks);
  basic_blocks.back().end = std::move(basic_blocks.back().runs.back());  // The last run is the exit.
  basic_blocks.back().runs.pop_back();

  std::vector<Pressure> pressures;
  pressures.reserve(basic_blocks.size());
  for (BasicBlock& basic_block : basic_blocks) {
    merge_accesses(plan, basic_block.runs);
    pressures.push_back(pressure_of(plan, basic_block.runs));
  }
  const Allocation allocation = allocate_registers(pressures, setting, architecture);
  plan.workload.resources.registers = allocation.registers;
  plan.workload.registers_estimated = allocation.estimated;
  plan.array_frame_bytes = plan.workload.resources.local_bytes;
  std::size_t hottest = 0;
  for (std::size_t index = 0; index < basic_blocks.size(); ++index) {
    if (heat(plan, basic_blocks[index], pressures[index]) > heat(plan, basic_blocks[hottest], pressures[hottest]))
      hottest = index;
  }

  std::vector<Run> program;
  program.reserve(4 * basic_blocks.size() + 2 * plan.references.size() + plan.body.size());
  for (std::size_t index = 0; index < basic_blocks.size(); ++index) {
    std::vector<Run>& runs = basic_blocks[index].runs;
    const Pressure& pressure = pressures[index];
    add_pointer_arithmetic(plan, runs);
    hoist_loads(plan, runs);
    add_spills(plan, runs, pressure, allocation, index == hottest);
    const double free_words = std::max(4, pressure.operands + std::max(0, allocation.registers - pressure.needed));
    overlap_loads(runs, free_words / std::max(1.0, pressure.loaded_words));
    chain_arithmetic(runs);
    std::move(runs.begin(), runs.end(), std::back_inserter(program));
    program.push_back(std::move(basic_blocks[index].end));
  }
  return program;
}

}  // namespace roofcast::description
