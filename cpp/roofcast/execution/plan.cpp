#include "roofcast/execution/plan.hpp"

#include <algorithm>

#include "roofcast/execution/handlers.hpp"
#include "roofcast/sass/decode/lanewise.hpp"

namespace roofcast::execution {
namespace {

/// A step is a kept effect whose results may have been sent straight to the registers that they were moved to.
struct Step {
  const KeptEffect* kept = nullptr;
  std::vector<Slot> out;
};

class Planner {
 public:
  Planner(Plan& plan, const Goal& goal, const Slice& slice)
      : plan_(plan), code_(plan.code), goal_(goal), slice_(slice) {
    plan.rows_bytes = guard_row + row_bytes;
  }

  void run() {
    std::vector<int> first_runs, last_runs;
    for (int node = 0; node < std::ssize(code_.nodes); ++node) {
      first_runs.push_back(static_cast<int>(plan_.runs.size()));
      add_node(node);
      last_runs.push_back(static_cast<int>(plan_.runs.size()) - 1);
    }
    const auto run_of = [&](int node) { return node == function_end ? node : first_runs[node]; };
    for (const int index : last_runs) {
      Run& run = plan_.runs[index];
      run.next = run_of(run.next), run.target = run_of(run.target);
      for (auto& [address, target] : run.targets) target = run_of(target);
      note_loop(index);
    }
  }

 private:
  Row row_of(Slot slot) {
    if (slot == no_slot) return no_row;
    const auto [place, added] = rows_.try_emplace(slot, plan_.rows_bytes);
    if (added) plan_.rows_bytes += row_bytes;
    if (added && slot >= max_variables)
      plan_.givens.emplace_back(place->second, &code_.kernel.givens[slot - max_variables]);
    return place->second;
  }

  [[nodiscard]] bool is_number(Slot slot, u32 value) const {
    const sass::Given* given = slot < max_variables ? nullptr : &code_.kernel.givens[slot - max_variables];
    return given != nullptr && given->kind == sass::Given::Kind::number && given->value == value;
  }

  void start_run() {
    const auto first = static_cast<int>(plan_.operations.size());
    plan_.runs.push_back({.first = first, .last = first, .next = static_cast<int>(plan_.runs.size()) + 1});
    polls_.push_back(false), yields_.push_back(false);
    guard_ = no_slot;
  }

  /// Most effects compute into a temporary that the next one moves to a register, and can write there at once.
  [[nodiscard]] std::vector<Step> without_moves(std::span<const KeptEffect> effects) const {
    std::vector<Step> steps;
    const auto reads = [&](const Step& step, Slot slot) {
      return std::ranges::count(code_.inputs(*step.kept->effect), slot);
    };
    for (const KeptEffect& kept : effects) {
      Step& step = steps.emplace_back(Step{&kept});
      code_.for_each_output(*kept.effect, [&](Slot slot) { step.out.push_back(slot); });
    }
    for (std::size_t move = 0; move < steps.size(); ++move) {
      if (steps[move].kept->effect->action != Action::move) continue;
      const Slot from = steps[move].kept->effect->in[0], to = steps[move].out[0];
      std::ptrdiff_t readers = 0;
      for (const Step& step : steps) readers += reads(step, from);
      for (std::size_t earlier = move; readers == 1 && earlier-- > 0;) {
        Step& step = steps[earlier];
        if (std::ranges::count(step.out, to) > 0) break;
        if (const auto made = std::ranges::find(step.out, from); made != step.out.end()) {
          if (step.kept->effect->action == Action::move) break;
          *made = to;
          steps.erase(steps.begin() + static_cast<std::ptrdiff_t>(move--));
          break;
        }
        if (reads(step, to) > 0) break;
      }
    }
    return steps;
  }

  const WideRows& rows_of(const Step& step, const WideEffect& effect) {
    const int instruction = step.kept->instruction;
    WideRows& rows = plan_.wide_rows.emplace_back(WideRows{&effect, nullptr, instruction});
    for (const Slot slot : effect.in) rows.in.push_back(row_of(slot));
    for (const Slot slot : step.out) rows.out.push_back(row_of(slot));
    plan_.has_local_memory |= effect.kind == WideEffect::Kind::print;
    plan_.runs.back().instructions += effect.cost_instructions - 1;
    if (!effect.accesses_memory()) return rows;
    rows.form = &code_.kernel.forms[effect.form];
    rows.observed = is_observed(code_, goal_, instruction, effect);
    rows.all_take_part = effect.kind == WideEffect::Kind::atomic || is_number(effect.in[sass::address_inputs], 1);
    rows.has_extra = !is_number(effect.in[2], 0) || !is_number(effect.in[3], 0);
    plan_.has_local_memory |= code_.may_reach(effect, Window::local);
    plan_.has_shared_memory |= code_.may_reach(effect, Window::shared);
    if (sees_other_blocks(code_, effect) && effect.kind != WideEffect::Kind::store) polls_.back() = true;
    return rows;
  }

  /// Instructions in a row share a guard until one of them may change it.
  void enter_guard(const Instruction& instruction) {
    if (instruction.guard == guard_ &&
        (guard_ == no_slot || instruction.guard_inverted == plan_.operations[guard_operation_].inverted))
      return;
    guard_ = instruction.guard;
    if (guard_ == no_slot) return;
    guard_operation_ = plan_.operations.size();
    plan_.operations.push_back(
        {.handler = guard_handler(), .at = {{row_of(guard_)}}, .inverted = instruction.guard_inverted});
  }

  void add_step(const Step& step, const Instruction& instruction) {
    const Effect& effect = *step.kept->effect;
    const WideEffect* wide = code_.wide(effect);

    if (wide != nullptr && wide->waits()) {
      plan_.runs.back().wait = &rows_of(step, *wide);
      end_run(Run::End::wait, &instruction);
      return start_run();
    }

    Operation operation{.at = {.written = guard_ == no_slot ? path_row : guard_row}};
    if (wide != nullptr) {
      operation.wide = &rows_of(step, *wide);
      operation.handler = wide_handler(*operation.wide, step.kept->address_only);
    } else {
      for (int i = 0; i < effect.input_count; ++i) operation.at.in[i] = row_of(effect.in[i]);
      operation.at.low = row_of(step.out.front());
      operation.at.high = row_of(step.out.back());
      auto same = [](u32 word) { return word; };
      operation.lanewise = effect.action == Action::move ? sass::Lanewise<decltype(same)>::for_warp() : effect.warp;
      operation.exchange = effect.exchange;
      operation.handler = exchange_handler();
    }
    plan_.operations.push_back(operation);
    if (guard_ != no_slot) ++plan_.operations[guard_operation_].guarded_operations;
  }

  void end_run(Run::End end, const Instruction* conditions) {
    Run& run = plan_.runs.back();
    run.last = static_cast<int>(plan_.operations.size());
    run.end = end;
    if (conditions == nullptr) return;
    run.guard = row_of(conditions->guard);
    run.guard_inverted = conditions->guard_inverted;
    if (end != Run::End::wait) run.condition = row_of(conditions->condition);
  }

  void add_node(int index) {
    const FlowNode& node = code_.nodes[index];
    start_run();
    plan_.runs.back().passed_instructions = node.end - node.begin;
    for (int at = node.begin; at < node.end; ++at)
      yields_.back() = yields_.back() || code_.kernel.instructions[at].yields;
    for (std::span<const KeptEffect> rest = slice_.effects[index]; !rest.empty();) {
      const Instruction& instruction = code_.kernel.instructions[rest[0].instruction];
      const auto count = std::ranges::count(rest.first(std::min<std::size_t>(rest.size(), instruction.effects.size())),
                                            rest[0].instruction, &KeptEffect::instruction);
      ++plan_.runs.back().instructions;
      bool changes_guard = false;
      for (const Step& step : without_moves(rest.first(count))) {
        enter_guard(instruction);
        add_step(step, instruction);
        changes_guard |= std::ranges::count(step.out, instruction.guard) > 0;
      }
      if (changes_guard) guard_ = no_slot;
      rest = rest.subspan(count);
    }
    plan_.runs.back().spins = std::ranges::any_of(
        std::span(code_.kernel.instructions).subspan(node.begin, node.end - node.begin), &Instruction::awaits);
    add_exit(node, slice_.follows_exit[index] && !node.doomed);
  }

  /// The run's successors are nodes until all runs are known.
  void add_exit(const FlowNode& node, bool followed) {
    const Instruction& last = code_.last_of(node);
    Run& run = plan_.runs.back();
    const bool branches = node.successors.size() > 1 || !node.callees.empty();
    if (!followed || !branches) {
      run.next = followed && !node.successors.empty() ? node.successors[0] : node.post_dominator;
      const bool ends = node.doomed || (last.exit == Exit::end && !last.traps && node.successors.size() == 1);
      return end_run(ends ? Run::End::exit : Run::End::onward, nullptr);
    }
    run.next = node.next;
    run.destination = row_of(last.destination.low);
    const auto add_target = [&](int target) {
      run.targets.emplace_back(code_.kernel.instructions[code_.nodes[target].begin].address, run.target = target);
    };
    std::ranges::for_each(node.targets, add_target);
    for (const int callee : node.callees) add_target(code_.entries[callee]);
    using End = Run::End;
    constexpr std::array ends{End::onward,        End::branch, End::table, End::call,
                              End::call_register, End::onward, End::leave, End::exit};
    end_run(ends.at(static_cast<std::size_t>(last.exit)), &last);
  }

  void note_loop(int index) {
    Run& run = plan_.runs[index];
    for (const int start : {run.next, run.end == Run::End::branch ? run.target : function_end}) {
      for (int inside = start; inside != function_end && inside <= index; ++inside) {
        run.polls |= polls_[inside];
        run.yields |= yields_[inside];
      }
    }
  }

  Plan& plan_;
  const Code& code_;
  const Goal& goal_;
  const Slice& slice_;
  std::map<Slot, Row> rows_;
  std::vector<bool> polls_;  ///< This and the next are indexed by run.
  std::vector<bool> yields_;
  Slot guard_ = no_slot;
  std::size_t guard_operation_ = 0;
};

}  // namespace

Plan::Plan(const Code& code, const Goal& goal) : code(code) {
  const Slice slice = slice_for(code, goal);
  demands = slice.demands;
  if (demands.executable) Planner(*this, goal, slice).run();
}

}  // namespace roofcast::execution
