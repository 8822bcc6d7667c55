#include <algorithm>
#include <cmath>
#include <utility>

#include "roofcast/base/format.hpp"
#include "roofcast/description/plan/planner.hpp"
#include "roofcast/description/plan/unrolling.hpp"

namespace roofcast::description {
namespace {

constexpr double longest_repeated_loop = 256;

/// Returns whether an address from `first` on depends on the loop in a way that no stride describes.
bool has_irregular_address(const Plan& plan, std::size_t first, Dependence loop) {
  return std::any_of(plan.references.begin() + static_cast<std::ptrdiff_t>(first), plan.references.end(),
                     [&](const Reference& reference) {
                       const auto terms = reference.address.terms();
                       return std::any_of(terms.begin(), terms.end(), [&](const Term& term) {
                         const Atom& atom = plan.symbols[term.atom];
                         return atom.is_operation() && (atom.depends & loop) != 0 && (atom.depends & on_chance) == 0;
                       });
                     });
}

template <class T>
void shorten(std::vector<T>& items, std::size_t size) {
  items.erase(items.begin() + static_cast<std::ptrdiff_t>(size), items.end());
}

}  // namespace

// A loop is planned once with a symbolic counter. If that loses what unrolling would keep, it is repeated instead.
void Planner::loop(const Statement& statement) {
  cells_[statement.slot].guard = guard_;
  const Value start = converted(evaluate(statement.value), Arithmetic::integer);
  const std::optional<Trips> trips = count_trips(statement, start);
  if (!trips || (trips->distance.is_constant() && trips->distance.constant <= trips->progress))
    return repeat(statement, start);

  const std::array sizes{plan_.symbols.size(), plan_.loops.size(), plan_.references.size(), plan_.guards.size()};
  std::array<std::size_t, max_loop_depth + 1> body_sizes{};
  for (std::size_t level = 0; level < frames_.size(); ++level) body_sizes[level] = frames_[level].body.size();
  std::vector<Value> before;
  before.reserve(statement.carried.size());
  for (const Carried& carried : statement.carried) before.push_back(cells_[carried.slot].value);
  if (plan_loop(statement, *trips)) return;

  plan_.symbols.forget_from(sizes[0]);
  shorten(plan_.loops, sizes[1]);
  shorten(plan_.references, sizes[2]);
  shorten(plan_.guards, sizes[3]);
  for (std::size_t level = 0; level < frames_.size(); ++level) shorten(frames_[level].body, body_sizes[level]);
  for (std::size_t i = 0; i < before.size(); ++i) cells_[statement.carried[i].slot].value = before[i];
  repeat(statement, start);
}

std::optional<Planner::Trips> Planner::count_trips(const Statement& statement, const Value& start) {
  const Node& next = program_.tree[statement.next];
  const Node& test = program_.tree[statement.condition];
  const bool adds = (next.op == Op::add || next.op == Op::subtract) &&
                    program_.tree[next.first].slot == statement.slot && program_.tree[next.first].op == Op::variable &&
                    !reads(program_.tree, next.second, statement.slot);
  if (!adds || !start.form || !expression::is_comparison(test.op) || test.op == Op::equal) return std::nullopt;
  const Value amount = evaluate_quietly(next.second);
  if (!amount.form || !amount.form->is_constant()) return std::nullopt;
  Trips trips{.start = start, .step = amount.form->times(next.op == Op::add ? 1 : -1)};

  // Both sides of the test, with a counter that is forgotten again, show whether the test is linear in it.
  const std::size_t atoms_before = plan_.symbols.size();
  const Linear probe = plan_.symbols.counter(depth(), std::numeric_limits<double>::infinity());
  const std::optional<Linear> gap = gap_at(statement, start.form->plus(probe.times(trips.step.constant)), true);
  const Linear moving = gap.value_or(Linear()).part(
      [&](const Term& term) { return (plan_.symbols[term.atom].depends >> depth() & 1U) != 0; });
  plan_.symbols.forget_from(atoms_before);
  if (moving.terms().size() != 1 || moving.terms().front().atom != probe.terms().front().atom) return std::nullopt;

  const std::int64_t slope = moving.terms().front().factor;
  const bool rises = test.op == Op::not_equal ? slope > 0 : test.op == Op::less || test.op == Op::less_equal;
  const std::optional<Linear> first_gap = gap_at(statement, start.form, false);
  if (!first_gap || rises != (slope > 0)) return std::nullopt;
  trips.progress = expression::checked_product(slope, rises ? 1 : -1);
  trips.distance = first_gap->times(rises ? -1 : 1);
  trips.distance.runtime |= trips.step.runtime;
  if (test.op == Op::less_equal || test.op == Op::greater_equal) {
    trips.distance.constant = expression::checked_sum(trips.distance.constant, 1);
  }
  return trips;
}

std::optional<Linear> Planner::gap_at(const Statement& statement, const std::optional<Linear>& counter, bool quietly) {
  const Node& test = program_.tree[statement.condition];
  cells_[statement.slot].value = {counter};
  const Value left = quietly ? evaluate_quietly(test.first) : evaluate(test.first);
  const Value right = quietly ? evaluate_quietly(test.second) : evaluate(test.second);
  if (!left.form || !right.form || std::max(left.type, right.type) != Arithmetic::integer) return std::nullopt;
  return left.form->plus(*right.form, -1);
}

void Planner::repeat(const Statement& statement, const Value& start) {
  cells_[statement.slot].value = start;
  for (int trip = 0;; ++trip) {
    const Value condition = evaluate_quietly(statement.condition);
    const std::optional<Number> goes_on = constant_of(condition);
    if (!goes_on || !condition.form) {
      fail(
          "the number of trips is unknown: the counter must either step evenly to a bound, or be the same for all "
          "threads; a bound that is read from an array needs that array's contents, as in: global int ends[n] = 8 * i");
    }
    if (!goes_on->is_true()) return;
    if (trip >= longest_repeated_loop)
      fail("a loop that does not step evenly to its bound may make at most {} trips", longest_repeated_loop);
    const bool rolled = condition.form->runtime;
    if (std::optional<Linear>& counter = cells_[statement.slot].value.form) counter->runtime |= rolled;
    repeating_ += static_cast<int>(rolled);
    execute(statement.body);
    repeating_ -= static_cast<int>(rolled);
    statement_offset_ = statement.offset;
    if (rolled) add_loop_control(1);
    cells_[statement.slot].value = converted(evaluate_quietly(statement.next), Arithmetic::integer);
  }
}

void Planner::add_loop_control(float per_run) {
  add({.operation = {.pipe = Pipe::integer, .count = 2 * per_run}});
  add({.operation = {.control = Control::taken_branch, .count = per_run}});
}

bool Planner::plan_loop(const Statement& statement, const Trips& trips) {
  const double most_trips =
      std::max(1.0, std::ceil(plan_.symbols.range(trips.distance).high / static_cast<double>(trips.progress)));
  const Dependence own = 1U << depth();
  const Linear counter = plan_.symbols.counter(depth(), most_trips);
  const std::size_t first_reference = plan_.references.size();
  const int index = static_cast<int>(plan_.loops.size());
  plan_.loops.push_back({.parent = frames_.back().loop,
                         .depth = depth(),
                         .counter = counter.terms().front().atom,
                         .distance = trips.distance,
                         .step = trips.progress});
  frames_.push_back({.loop = index, .outer_guard = guard_});
  if ((plan_.symbols.depends(trips.distance) & on_thread) != 0) {
    enter_guard(combined(Op::less, statement.offset, {counter.times(trips.progress)}, {trips.distance}), false);
  }
  cells_[statement.slot].value =
      combined(Op::add, statement.offset, trips.start, {counter.times(trips.step.constant, trips.step.runtime)});

  const bool repeatable = trips.distance.is_constant() && most_trips <= longest_repeated_loop;
  std::vector<std::optional<Linear>> finals;
  bool loses_formula = false;
  for (const Carried& carried : statement.carried) {
    const Value before = cells_[carried.slot].value;
    finals.push_back(
        enter_carried(carried, counter, trips.distance.is_constant() ? std::optional(most_trips) : std::nullopt));
    loses_formula |= before.form && before.type == Arithmetic::integer && !cells_[carried.slot].value.form;
  }
  execute(statement.body);
  statement_offset_ = statement.offset;
  close_loop(statement, trips, first_reference);
  for (std::size_t i = 0; i < finals.size(); ++i) {
    Value& value = cells_[statement.carried[i].slot].value;
    value.varies = loops_of(value) & open_loops();
    value.serial &= open_loops();
    value.form = finals[i];
  }
  const bool irregular = loses_formula || has_irregular_address(plan_, first_reference, own);
  return !(repeatable && irregular && !plan_.loops[index].rolled);
}

// Returns the value after the loop, if it is known.
std::optional<Linear> Planner::enter_carried(const Carried& carried, const Linear& counter,
                                             std::optional<double> trips) {
  Value& value = cells_[carried.slot].value;
  const std::optional<Linear> start = std::exchange(value.form, std::nullopt);
  if (carried.update != no_node && start && value.type == Arithmetic::integer) {
    const Node& update = program_.tree[carried.update];
    const Value amount = evaluate_quietly(update.second);
    const auto after = [&](const Linear& iterations) {
      return combined(update.op, update.offset, {start}, combined(Op::multiply, update.offset, {iterations}, amount))
          .form;
    };
    if (amount.type == Arithmetic::integer) value.form = after(counter);
    if (value.form) return trips && *trips < 0x1p62 ? after(Linear(static_cast<std::int64_t>(*trips))) : std::nullopt;
  }
  const Dependence own = 1U << (depth() - 1);
  value.varies |= own;
  value.serial |= own;
  return std::nullopt;
}

void Planner::close_loop(const Statement& statement, const Trips& trips, std::size_t first_reference) {
  Frame& frame = frames_.back();
  LoopFacts facts{.indexes_registers = !frame.indexed_slots.empty(),
                  .runtime_step = trips.step.runtime,
                  .first_reference = first_reference};
  if (statement.unroll != no_node) facts.pragma = evaluate_count(statement.unroll, "the unroll factor", 0, 1 << 16);
  const int index = frame.loop;
  PlannedLoop& loop = plan_.loops[index];
  loop.body.swap(frame.body);
  const std::int64_t factor = choose_unrolling(plan_, loop, facts);
  if (loop.rolled) {
    for (const int slot : frame.indexed_slots) needs_memory_[slot] = true;
    add_loop_control(static_cast<float>(loop.run) / static_cast<float>(factor));
    for (Action& control : frame.body) {
      control.varies = 0;
      loop.body.push_back(control);
    }
  }
  guard_ = frame.outer_guard;
  frames_.pop_back();
  if (loop.rolled) {  // It has a test before the first trip, and a remainder if it is unrolled in part.
    add({.operation = {.pipe = Pipe::integer, .stall_cycles = 2, .count = factor > 1 ? 7.0F : 2.0F}});
    add({.operation = {.stall_cycles = 5, .count = factor > 1 ? 3.0F : 1.0F}});
  }
  add({.loop = index});
}

}  // namespace roofcast::description
