#include <algorithm>
#include <cmath>

#include "roofcast/base/format.hpp"
#include "roofcast/description/plan/planner.hpp"

namespace roofcast::description {
namespace {

/// Returns a value that has no formula yet, and needs what both operands need.
Value joined_needs(const Value& left, const Value& right, Dependence loops) {
  if (left.lanes != right.lanes && left.lanes != 1 && right.lanes != 1) {
    fail("slices of {} and {} elements cannot be combined", left.lanes, right.lanes);
  }
  return {.type = std::max(left.type, right.type),
          .lanes = std::max(left.lanes, right.lanes),
          .waits = static_cast<std::uint16_t>(left.waits | right.waits),
          .varies = loops,
          .serial = left.serial | right.serial};
}

Divisor divisor_kind(const std::optional<Number>& divisor, bool runtime) {
  if (!divisor || runtime) return Divisor::unknown;
  int exponent = 0;
  return std::abs(std::frexp(divisor->as_real(), &exponent)) == 0.5 ? Divisor::power_of_two : Divisor::constant;
}

bool takes_reals(Op op) { return op >= Op::sqrt && op <= Op::tanh; }

Op conversion_to(Arithmetic type) { return type == Arithmetic::integer ? Op::to_integer : Op::to_float; }

}  // namespace

std::optional<Number> Planner::constant_of(const Value& value) const {
  return value.form ? plan_.symbols.constant_of(*value.form) : std::nullopt;
}

Dependence Planner::loops_of(const Value& value) const {
  return value.varies | (value.form ? plan_.symbols.depends(*value.form) & on_loops : 0);
}

// A real constant has the least real type, so that it never widens an operation.
Value Planner::number(Number value, bool runtime) {
  return {plan_.symbols.number(value, runtime), value.is_real() ? Arithmetic::f16 : Arithmetic::integer};
}

Arithmetic Planner::common_type(std::initializer_list<const Value*> operands) const {
  Arithmetic type = Arithmetic::integer;
  bool half_data = false;
  for (const Value* operand : operands) {
    type = std::max(type, operand->type);
    half_data |= operand->type == Arithmetic::f16 && !constant_of(*operand);
  }
  return type == Arithmetic::f16 && !half_data ? Arithmetic::f32 : type;
}

// Much of a description is arithmetic on its parameters, which this settles without making a Value at each step.
std::optional<Planner::Folded> Planner::fold(NodeId id) const {
  const Node& node = program_.tree[id];
  if (node.op == Op::constant)
    return node.value.is_real() ? std::nullopt : std::optional(Folded{node.value.as_integer()});
  if (node.op == Op::variable) {
    const Value& value = cells_[node.slot].value;
    const bool plain = program_.variables[node.slot].kind != Variable::Kind::memory &&
                       value.type == Arithmetic::integer && value.lanes == 1 &&
                       (value.waits | value.varies | value.serial) == 0;
    if (!plain || !value.form || !value.form->is_constant()) return std::nullopt;
    return Folded{value.form->constant, value.form->runtime};
  }
  if (node.op < Op::add || node.op > Op::not_equal) return std::nullopt;
  const std::optional<Folded> left = fold(node.first);
  const std::optional<Folded> right = left ? fold(node.second) : std::nullopt;
  if (!left || !right) return std::nullopt;
  const auto apply = [&] { return expression::apply_integers(node.op, left->value, right->value); };
  return Folded{expression::at_offset(node.offset, apply), left->runtime || right->runtime};
}

Value Planner::evaluate(NodeId id) {
  const Node& node = program_.tree[id];
  if (const std::optional<Folded> folded = fold(id)) return {Linear(folded->value, folded->runtime)};
  switch (node.op) {
    case Op::constant:
      return number(node.value);
    case Op::variable:
      if (program_.variables[node.slot].kind != Variable::Kind::memory) return cells_[node.slot].value;
      return read(id);
    case Op::subscript:
      return read(id);
    case Op::read_only_load:
    case Op::coherent_load:
      return read(node.first, node.op);
    case Op::atomic:
      return atomic(node);
    case Op::conditional:
      return choose(node);
    case Op::logical_and:
    case Op::logical_or:
      return logical(node);
    case Op::add:
    case Op::subtract:
      return sum(node);
    case Op::to_integer:
      return converted(evaluate(node.first), Arithmetic::integer);
    case Op::to_half:
      return converted(evaluate(node.first), Arithmetic::f16);
    case Op::to_float:
      return converted(evaluate(node.first), Arithmetic::f32);
    case Op::to_double:
      return converted(evaluate(node.first), Arithmetic::f64);
    default:
      const Value left = evaluate(node.first);
      return operate(node, left, node.second == no_node ? Value{Linear()} : evaluate(node.second));
  }
}

Value Planner::evaluate_quietly(NodeId id) {
  ++quiet_;
  const Value value = evaluate(id);
  --quiet_;
  return value;
}

std::int64_t Planner::evaluate_count(NodeId id, std::string_view what, std::int64_t least, std::int64_t most) {
  return expression::at_offset(program_.tree[id].offset, [&] {
    const std::optional<Number> value = constant_of(evaluate_quietly(id));
    if (!value) fail("{} must be the same for all threads and iterations", what);
    const std::int64_t count = value->as_integer();
    if (count < least || count > most) fail("{} must be from {} to {}, not {}", what, least, most, count);
    return count;
  });
}

Value Planner::combined(Op op, std::size_t offset, const Value& left, const Value& right) {
  Value result = joined_needs(left, right, left.varies | right.varies);
  if (left.form && right.form && op != Op::shuffle) {
    result.form =
        expression::at_offset(offset, [&] { return plan_.symbols.combine(op, offset, *left.form, *right.form); });
  }
  if (!result.form) result.varies = loops_of(left) | loops_of(right);
  return result;
}

Value Planner::converted(Value value, Arithmetic type) {
  if (value.type == type) return value;
  const Arithmetic from = value.type;
  if (from == Arithmetic::integer || type == Arithmetic::integer) {
    value = combined(conversion_to(type), statement_offset_, value, {Linear()});
  }
  if (!constant_of(value)) add(conversion_recipe(from, type, setting_.compute_capability), value);
  value.type = type;
  return value;
}

Value Planner::operate(const Node& node, Value left, Value right) {
  const std::optional<Number> right_constant = constant_of(right);
  const Arithmetic type =
      std::max(common_type({&left, &right}), takes_reals(node.op) ? Arithmetic::f32 : Arithmetic::integer);
  if (!constant_of(left)) left = converted(left, type);
  if (!right_constant) right = converted(right, type);
  const std::size_t atoms_before = plan_.symbols.size();
  Value result = combined(node.op, node.offset, left, right);
  const std::optional<Number> folded = constant_of(result);
  // Linear arithmetic is paid for by the address that it ends in, unless a counter that is not constant takes part.
  const auto is_runtime = [](const Value& value) {
    return value.form && value.form->is_constant() && value.form->runtime;
  };
  const bool each_iteration = repeating_ > 0 && (is_runtime(left) || is_runtime(right));
  if (!result.form || (!folded && (each_iteration || plan_.symbols.size() > atoms_before))) {
    add(operator_recipe(node.op, type, node.slot == 1, divisor_kind(right_constant, right.form && right.form->runtime)),
        result);
  }
  const bool is_truth = node.op == Op::logical_not || (node.op >= Op::less && node.op <= Op::logical_or);
  result.type = is_truth ? Arithmetic::integer : type;
  return result;
}

// A product of data that is added at once becomes one fused instruction.
Value Planner::sum(const Node& node) {
  const bool product_second = program_.tree[node.second].op == Op::multiply;
  const Node& product = program_.tree[product_second ? node.second : node.first];
  if (product.op != Op::multiply) {
    const Value left = evaluate(node.first);
    return operate(node, left, evaluate(node.second));
  }
  const Value other = evaluate(product_second ? node.first : node.second);
  const Value left = evaluate(product.first);
  const Value right = evaluate(product.second);
  if (left.form && right.form) {
    const Value multiplied = operate(product, left, right);
    return product_second ? operate(node, other, multiplied) : operate(node, multiplied, other);
  }
  const Arithmetic type = common_type({&other, &left, &right});
  const Value first_factor = converted(left, type);
  const Value multiplied = combined(Op::multiply, product.offset, first_factor, converted(right, type));
  const Value result = combined(node.op, node.offset, multiplied, converted(other, type));
  add(fused_recipe(type), result);
  return result;
}

Value Planner::logical(const Node& node) {
  const Value left = evaluate(node.first);
  const std::optional<Number> known = constant_of(left);
  if (known && known->is_true() == (node.op == Op::logical_or)) {
    return number(Number::integer(known->is_true() ? 1 : 0), left.form && left.form->runtime);
  }
  Value right = evaluate(node.second);
  if (known && right.form && !constant_of(right) && right.type == Arithmetic::integer) {
    const Range range = plan_.symbols.range(*right.form);
    if (range.low >= 0 && range.high <= 1) return right;
  }
  Value result = combined(node.op, node.offset, left, right);
  result.type = Arithmetic::integer;
  return result;
}

Value Planner::choose(const Node& node) {
  const Value condition = evaluate(node.first);
  if (const std::optional<Number> known = constant_of(condition))
    return evaluate(known->is_true() ? node.second : node.third);
  const auto side = [&](NodeId id, bool negated) {
    const int outer = guard_;
    const bool is_leaf = program_.tree[id].op == Op::constant || program_.tree[id].op == Op::variable;
    if (!is_leaf && condition.form && quiet_ == 0) enter_guard(condition, negated);
    const Value value = evaluate(id);
    guard_ = outer;
    return value;
  };
  const Value chosen = side(node.second, false);
  const Value other = side(node.third, true);
  Value result = joined_needs(chosen, other, loops_of(condition) | loops_of(chosen) | loops_of(other));
  result.waits |= condition.waits;
  result.type = common_type({&chosen, &other});
  if (condition.form && chosen.form && other.form) {
    result.form = plan_.symbols.combine(Op::conditional, node.offset, *condition.form, *chosen.form, *other.form);
  }
  add(operator_recipe(Op::conditional, result.type, false, Divisor::unknown), result);
  return result;
}

}  // namespace roofcast::description
