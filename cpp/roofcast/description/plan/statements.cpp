#include <algorithm>
#include <bit>
#include <utility>

#include "roofcast/base/format.hpp"
#include "roofcast/description/plan/planner.hpp"

namespace roofcast::description {
namespace {

constexpr std::int64_t largest_array_bytes = std::int64_t{1} << 46;
constexpr std::int64_t largest_private_bytes = 512 << 10;  // CUDA limits a thread's local memory to this.

}  // namespace

Plan make_plan(const Program& program, const Setting& setting) {
  std::vector<bool> in_memory(program.variables.size());
  while (true) {
    const std::vector<bool> assumed = in_memory;
    Plan plan = Planner(program, setting, in_memory).run();
    if (in_memory == assumed) return plan;
  }
}

Planner::Planner(const Program& program, const Setting& setting, std::vector<bool>& in_memory)
    : program_(program),
      setting_(setting),
      in_memory_(in_memory),
      needs_memory_(in_memory),
      plan_{.symbols = Symbols(setting.block, setting.grid)},
      cells_(program.variables.size()),
      frames_(1) {
  for (int slot = 0; slot < cells_.size() && program.variables[slot].kind < Variable::Kind::registers; ++slot) {
    cells_[slot].value =
        slot < block_size_slot ? Value{Linear::of_atom(slot)} : number(setting.values[slot], setting.runtime[slot]);
  }
  plan_.workload = {
      .kernel = program.name, .grid = setting.grid, .block = setting.block, .files = {program.source.path()}};
  plan_.workload.resources.barriers = 0;
}

Plan Planner::run() && {
  if (!program_.body.empty()) statement_offset_ = program_.body.front().offset;
  const int axes = setting_.block.count() > setting_.block.x || setting_.grid.count() > setting_.grid.x ? 2 : 1;
  add(Recipe{{{Pipe::special_register, 1}, {Pipe::uniform, 1}}}, {.lanes = std::int64_t{2} * axes});
  execute(program_.body);
  add_control(Control::none);
  plan_.body = std::move(frames_.front().body);
  return std::move(plan_);
}

void Planner::execute(const std::vector<Statement>& statements) {
  const int held_before = held_registers_;
  for (const Statement& statement : statements) expression::at_offset(statement.offset, [&] { execute(statement); });
  held_registers_ = held_before;
}

void Planner::execute(const Statement& statement) {
  if (++statements_run_ > max_unrolled_size) {
    fail("the kernel unrolls to more than {} statements; keep a loop rolled with #pragma unroll 1", max_unrolled_size);
  }
  statement_offset_ = statement.offset;
  switch (statement.kind) {
    case Statement::Kind::declare:
      return declare(statement);
    case Statement::Kind::assign:
      return assign(element(statement.target), statement.value);
    case Statement::Kind::evaluate:
      atomic(program_.tree[statement.value]);
      return;
    case Statement::Kind::branch:
      return branch(statement);
    case Statement::Kind::loop:
      return loop(statement);
    case Statement::Kind::call:
      return call(statement);
    case Statement::Kind::block:
      return execute(statement.body);
  }
}

void Planner::declare(const Statement& statement) {
  const Variable& variable = program_.variables[statement.slot];
  Cell& cell = cells_[statement.slot];
  cell.sides.clear();
  cell.guard = guard_;
  cell.bytes = variable.type.bytes;
  for (const NodeId node : variable.sides) {
    const Value side = evaluate_quietly(node);
    if (!side.form || !side.form->is_constant())
      fail("the size of '{}' must be an integer that all threads share", variable.name);
    if (side.form->constant < 1)
      fail("each side of '{}' must be at least 1, not {}", variable.name, side.form->constant);
    cell.sides.push_back(*side.form);
    cell.bytes = expression::checked_product(cell.bytes, side.form->constant);
  }
  const std::int64_t most = variable.space == Space::local ? largest_private_bytes : largest_array_bytes;
  if (cell.bytes > most) fail("'{}' has {} bytes; the most is {}", variable.name, cell.bytes, most);
  cell.value = {.type = variable.type.arithmetic};
  if (!in_registers(statement.slot)) return;
  const bool holds_data = !variable.sides.empty() || variable.type.arithmetic != Arithmetic::integer;
  const auto words = static_cast<int>(ceil_div(cell.bytes, 4));
  if (holds_data) held_registers_ += words;
  if (statement.value == no_node) return;
  if (variable.sides.empty()) return assign({.slot = statement.slot, .index = {Linear()}}, statement.value);
  // They are zeroed in pairs.
  add(Recipe{{{Pipe::integer, 1}}}, {.lanes = ceil_div(words, 2), .varies = open_loops()});
}

void Planner::assign(const Element& target, NodeId source) {
  const std::size_t references_before = plan_.references.size();
  const Value value = converted(evaluate(source), program_.variables[target.slot].type.arithmetic);
  if (value.lanes != 1 && value.lanes != target.index.lanes) {
    fail("{} element(s) cannot take a slice of {}", target.index.lanes, value.lanes);
  }
  const Op op = program_.tree[source].op;
  const bool is_load = plan_.references.size() > references_before && (op >= Op::subscript || op == Op::conditional);
  if (is_load && in_registers(target.slot)) {
    plan_.references.back().named_registers = static_cast<int>(ceil_div(cells_[target.slot].bytes, 4));
  }
  write(target, value);
}

void Planner::branch(const Statement& statement) {
  const Value condition = evaluate(statement.condition);
  if (const std::optional<Number> known = constant_of(condition)) {
    return execute(known->is_true() ? statement.body : statement.otherwise);
  }
  // Threads that may part need a second instruction to meet again.
  const bool diverges = !condition.form || (plan_.symbols.depends(*condition.form) & on_thread) != 0;
  add(Recipe{{{Pipe::control, diverges ? 2 : 1}}}, {.waits = condition.waits, .varies = loops_of(condition)});
  const int outer = guard_;
  enter_guard(condition, false);
  execute(statement.body);
  guard_ = outer;
  if (statement.otherwise.empty()) return;
  enter_guard(condition, true);
  execute(statement.otherwise);
  guard_ = outer;
}

void Planner::enter_guard(const Value& condition, bool negated) {
  Guard guard{.parent = guard_, .loop = frames_.back().loop, .depends = guard_depends() | loops_of(condition)};
  if (condition.form) {
    guard.depends |= plan_.symbols.depends(*condition.form);
    if (plan_.symbols.is_real(*condition.form)) fail("a condition must be a comparison or an integer");
    add_conditions(guard, *condition.form, negated);
  } else {
    guard.depends |= on_chance;
    std::string assumption = formatted(
        "The condition on line {} depends on unknown data, so every thread was taken to run both of its branches; "
        "state the array's contents, as in 'global int a[n] = hash(i) % 2'.",
        program_.source.line_of(statement_offset_));
    std::vector<std::string>& assumptions = plan_.workload.assumptions;
    if (std::find(assumptions.begin(), assumptions.end(), assumption) == assumptions.end()) {
      assumptions.push_back(std::move(assumption));
    }
  }
  guard_ = static_cast<int>(plan_.guards.size());
  plan_.guards.push_back(std::move(guard));
}

void Planner::add_conditions(Guard& guard, const Linear& form, bool negated) const {
  if (const std::optional<std::int32_t> id = form.lone_atom()) {
    const Atom& atom = plan_.symbols[*id];
    if (atom.op == Op::logical_not) return add_conditions(guard, atom.first, !negated);
    if (atom.op == (negated ? Op::logical_or : Op::logical_and)) {
      add_conditions(guard, atom.first, negated);
      return add_conditions(guard, atom.second, negated);
    }
  }
  guard.conditions.push_back({form, negated});
}

Action& Planner::add(Action action) {
  if (action.operation.site < 0) action.operation.site = site(statement_offset_);
  action.guard = guard_;
  action.held_registers = held_registers_;
  action.varies |= guard_depends() & on_loops;
  std::vector<Action>& body = frames_.back().body;
  if (body.size() + plan_.symbols.size() > max_unrolled_size)
    fail("the kernel unrolls to more than {} operations", max_unrolled_size);
  return body.emplace_back(action);
}

// What needs no load is hoisted out of the loops that it does not vary with.
void Planner::add(const Recipe& recipe, const Value& result) {
  if (quiet_ > 0) return;
  const Dependence varies = loops_of(result) & open_loops();
  const int level = result.waits == 0 ? static_cast<int>(std::bit_width(varies)) : depth();
  for (const Stage& stage : recipe) {
    if (stage.count == 0) continue;
    Action& action = add({.operation = {.pipe = stage.pipe,
                                        .waits = result.waits,
                                        .count = static_cast<float>(stage.count),
                                        .flops = static_cast<float>(stage.flops)},
                          .lanes = static_cast<float>(result.lanes),
                          .varies = varies,
                          .serial = result.serial});
    if (stage.pipe == Pipe::fp16 && result.lanes % 2 == 0) {
      action.lanes /= 2;
      action.operation.flops *= 2;
    }
    if (level == depth()) continue;
    action.guard = frames_[level + 1].outer_guard;
    frames_[level].body.push_back(action);
    frames_.back().body.pop_back();
  }
}

void Planner::add_control(Control control) { add({.operation = {.control = control}, .varies = open_loops()}); }

int Planner::site(std::size_t offset, std::optional<Direction> direction) {
  const std::size_t key = 4 * offset + (direction ? static_cast<std::size_t>(*direction) : 3);
  const auto found = std::find(site_keys_.rbegin(), site_keys_.rend(), key);
  if (found != site_keys_.rend()) return static_cast<int>(site_keys_.rend() - found) - 1;
  const Source& source = program_.source;
  site_keys_.push_back(key);
  plan_.workload.sites.push_back(
      {std::string(direction ? source.element_at(offset) : source.statement_at(offset)), 0, source.line_of(offset)});
  return static_cast<int>(site_keys_.size()) - 1;
}

}  // namespace roofcast::description
