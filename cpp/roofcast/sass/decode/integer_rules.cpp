#include "roofcast/sass/decode/rules.hpp"

namespace roofcast::sass::rules {
namespace {

bool is_wide(const Lowering& to) { return to.has("64") || to.has("S64") || to.has("U64"); }
bool is_unsigned(const Lowering& to) { return to.has("U32") || to.has("U64"); }

bool wanted(const std::vector<Operand>& carries) {
  return !carries.empty() && carries[0].named.index != true_predicate;
}

Slot sign_of(Lowering& to, Slot value) {
  return to.apply(linear, [](i32 a) { return a >> 31; }, value);
}

Pair wide_sum(Lowering& to, Pair a, Pair b) {
  if (b.low == to.number(0) && b.high == b.low) return a;
  return to.apply(linear, [](u64 x, u64 y) { return x + y; }, a, b);
}

/// Tells whether a sum has overflowed, by one of its terms and the carry that came in.
Slot wide_carry(Lowering& to, Pair sum, Pair term, Slot carry) {
  return to.apply(linear, [](u64 x, u64 z, u32 in) { return u32{x < z} | (u32{x == z} & in); }, sum, term, carry);
}

/// Adds with carries in or out, as sums of 128 bits have.
void add_wide_with_carries(Lowering& to, const Operand& destination, const std::vector<Operand>& carries, int terms) {
  const Slot zero = to.number(0);
  Pair total{zero, zero};
  Slot overflows = zero;
  const auto accumulate = [&](Pair term) {
    total = wide_sum(to, total, term);
    overflows = to.sum(overflows, wide_carry(to, total, term, zero));
  };
  for (int i = 0; i < terms; ++i) {
    Operand term = to.take();
    const bool negated = std::exchange(term.negated, false);
    term.inverted |= negated;
    accumulate(to.wide_integer(term));
    if (negated) accumulate({to.number(1), zero});
  }
  for (const Operand& carry : to.take_predicates()) accumulate({to.predicate(carry), zero});
  to.assign(destination, total);
  for (u32 i = 0; i < carries.size(); ++i)
    to.assign(carries[i], to.apply_seldom([](u32 count, Fixed least) { return u32{count > least.value}; }, overflows,
                                          to.number(i)));
}

/// Builds a sum of 32-bit terms. The hardware negates by inverting and carrying one in, which shows in the carries out.
class Adder {
 public:
  Adder(Lowering& to, std::vector<Operand> carries)
      : to_(to), carries_(std::move(carries)), total_{to.number(0), to.number(0)} {}

  void add(Slot term, const Operand& sign = {}) {
    if (sign.negated && !wanted(carries_)) {
      total_.low = to_.apply(linear, [](u32 a, u32 b) { return a - b; }, total_.low, term);
      return;
    }
    accumulate(sign.negated || sign.inverted ? to_.apply(linear, [](u32 a) { return ~a; }, term) : term);
    if (sign.negated) accumulate(to_.number(1));
  }

  void finish(const Operand& destination) {
    for (const Operand& carry : to_.take_predicates()) accumulate(to_.predicate(carry));
    const auto exceeds = [](u32 count, Fixed least) { return u32{count > least.value}; };
    to_.assign(destination, total_.low);
    for (u32 i = 0; i < carries_.size(); ++i)
      to_.assign(carries_[i], to_.apply(linear, exceeds, total_.high, to_.number(i)));
  }

 private:
  void accumulate(Slot term) {
    if (!wanted(carries_) || total_.low == to_.number(0)) {
      total_.low = to_.sum(total_.low, term);
    } else {
      total_ = wide_sum(to_, total_, {term, to_.number(0)});
    }
  }

  Lowering& to_;
  std::vector<Operand> carries_;
  Pair total_;
};

void wide_multiply_add(Lowering& to, const Operand& destination, const std::vector<Operand>& carries, Slot a, Slot b) {
  const Pair addend = to.wide_integer(to.take());
  const auto unsigned_form = [](u32 x, u32 y, u64 z) { return u64{x} * y + z; };
  const auto signed_form = [](i32 x, i32 y, u64 z) { return static_cast<u64>(i64{x} * y) + z; };
  Pair result =
      is_unsigned(to) ? to.apply(product, unsigned_form, a, b, addend) : to.apply(product, signed_form, a, b, addend);
  const Slot carry = to.take_predicate(false);
  result = wide_sum(to, result, {carry, to.number(0)});
  if (wanted(carries)) to.assign(carries[0], wide_carry(to, result, addend, carry));
  if (to.has("HI")) {
    to.assign(destination, to.apply(non_affine, [](u32 high) { return high; }, result.high));
  } else {
    to.assign(destination, result);
  }
}

Slot narrow_test(Lowering& to, Slot a, Slot b, u32 relation) {
  const auto test = [](u32 x, u32 y, Fixed mode) {
    const u32 bias = mode.value & as_unsigned ? 0x80000000 : 0;
    const auto left = static_cast<i32>(x ^ bias), right = static_cast<i32>(y ^ bias);
    return (u32{left < right} & mode.value) | (u32{left == right} & mode.value >> 1) |
           (u32{left > right} & mode.value >> 2);
  };
  const Slot truth = to.apply(linear, test, a, b, to.number(relation));
  to.last_effect().action = Action::compare;
  return truth;
}

Slot wide_test(Lowering& to, Pair a, Pair b, u32 relation) {
  const auto test = [](u64 x, u64 y, Fixed mode) {
    const u64 bias = mode.value & as_unsigned ? 0 : u64{1} << 63;
    return mode.value >> (u32{x == y} + 2 * u32{(x ^ bias) > (y ^ bias)}) & 1;
  };
  const Slot truth = to.apply(linear, test, a, b, to.number(relation));
  to.last_effect().action = Action::compare;
  return truth;
}

}  // namespace

u32 relation_of(const Statement& statement) {
  // These are in the order of their encoding, whose bits are those of Relation.
  return statement.choice(
      {"F", "LT", "EQ", "LE", "GT", "NE", "GE", "NUM", "NAN", "LTU", "EQU", "LEU", "GTU", "NEU", "GEU", "T"}, 0);
}

void move(Lowering& to) {
  const auto differs = to.take_predicates();
  const Operand &destination = to.take(), &source = to.take();
  // Each lane has its own uniform registers here, so R2UR need tell of other values only if that is all that it does.
  const bool only_tests = to.executes() && destination.named.zero();
  for (const Operand& each : differs)
    to.assign(each, only_tests ? differs_from_first_lane(to, to.bits(source)) : to.number(0));
  to.assign(destination, to.bits(source));
  if (is_wide(to)) to.assign(destination, to.bits(source, 1), 1);
}

void add(Lowering& to) {
  if (works_on_fields(to.statement())) return add_fields(to);
  const Operand& destination = to.take();
  const auto carries = to.take_predicates();
  Adder adder(to, carries);
  const int terms = to.statement().name.ends_with("ADD3") ? 3 : 2;
  if (is_wide(to) && (wanted(carries) || to.has("X"))) return add_wide_with_carries(to, destination, carries, terms);
  if (is_wide(to)) {
    Pair total = to.wide_integer(to.take());
    for (int i = 1; i < terms; ++i) total = wide_sum(to, total, to.wide_integer(to.take()));
    to.assign(destination, total);
    return;
  }
  for (int i = 0; i < terms; ++i) {
    const Operand& term = to.take();
    adder.add(to.bits(term), term);
  }
  adder.finish(destination);
}

void multiply_add(Lowering& to) {
  const Operand& destination = to.take();
  const auto carries = to.take_predicates();
  const Slot a = to.integer(to.take()), b = to.integer(to.take());
  if (to.has("WIDE") || to.has("HI")) {
    to.instruction().operation.passes = 2;
    wide_multiply_add(to, destination, carries, a, b);
    return;
  }
  Adder adder(to, carries);
  if (b == to.number(1)) {
    adder.add(a);
  } else if (a != to.number(0)) {
    adder.add(to.apply(product, [](u32 x, u32 y) { return x * y; }, a, b));
  }
  const Operand& addend = to.take();
  adder.add(to.bits(addend), addend);
  adder.finish(destination);
}

void shift_add(Lowering& to) {
  const Operand& destination = to.take();
  Adder adder(to, to.take_predicates());
  const Operand &shifted = to.take(), &addend = to.take();
  const Slot low = to.bits(shifted);
  if (to.has("HI")) {
    const Slot high = to.has("SX32") ? sign_of(to, low) : to.bits(to.take());
    const auto upper_word = [](u32 a, u32 b, Fixed shift) { return b << shift.value | a >> 1 >> (31 - shift.value); };
    // Without a carry coming in, this is no half of a 64-bit sum but a shift to the right.
    adder.add(to.apply(to.has("X") ? linear : non_affine, upper_word, low, high, to.number(to.take().bits & 31)),
              shifted);
  } else {
    adder.add(to.apply(
                  linear, [](u32 a, Fixed shift) { return a << shift.value; }, low, to.number(to.take().bits & 31)),
              shifted);
  }
  adder.add(to.bits(addend), addend);
  adder.finish(destination);
}

void absolute(Lowering& to) {
  const Operand& destination = to.take();
  to.assign(destination, to.apply(non_affine, [](u32 a) { return a >> 31 ? 0 - a : a; }, to.integer(to.take())));
}

void minimum(Lowering& to) {
  if (works_on_fields(to.statement())) return field_minimum(to);
  to.take_predicates();
  const Operand& destination = to.take();
  const auto is_first = to.take_predicates();
  const u32 below = when_less | (is_unsigned(to) ? as_unsigned : 0);
  if (is_wide(to)) {
    const Pair a = to.wide_integer(to.take()), b = to.wide_integer(to.take());
    const Slot less = wide_test(to, a, b, below);
    to.assign(destination, to.select(to.take_predicate(true), to.select(less, a, b), to.select(less, b, a)));
    return;
  }
  Slot result = to.integer(to.take());
  if (to.statement().name.ends_with("ADDMNMX")) result = to.sum(result, to.integer(to.take()));
  std::vector others{to.integer(to.take())};
  if (to.statement().name.ends_with('3')) others.push_back(to.integer(to.take()));
  const auto extreme = [](u32 a, u32 b, u32 least, Fixed bias) {
    return u32{static_cast<i32>(a ^ bias.value) < static_cast<i32>(b ^ bias.value)} == least ? a : b;
  };
  const Slot least = to.take_predicate(true), bias = to.number(is_unsigned(to) ? 0x80000000 : 0);
  const Slot first = result;
  for (const Slot other : others) result = to.apply(non_affine, extreme, result, other, least, bias);
  if (wanted(is_first)) to.assign(is_first[0], narrow_test(to, result, first, when_equal));
  if (to.has("RELU")) result = to.apply(non_affine, extreme, result, to.number(0), to.number(0), bias);
  to.assign(destination, result);
}

void select(Lowering& to) {
  const Operand &destination = to.take(), &a = to.take(), &b = to.take();
  const Slot truth = to.take_predicate(true);
  if (is_wide(to)) {
    to.assign(destination, to.select(truth, to.wide_integer(a), to.wide_integer(b)));
  } else {
    to.assign(destination, to.select(truth, to.integer(a), to.integer(b)));
  }
}

void compare(Lowering& to) {
  const auto results = to.take_predicates();
  const Operand &a = to.take(), &b = to.take();
  const u32 relation = (relation_of(to.statement()) & 7) | (is_unsigned(to) ? as_unsigned : 0);
  if (is_wide(to)) {
    to.assign_test(results, wide_test(to, to.wide_integer(a), to.wide_integer(b), relation));
    return;
  }
  const Slot left = to.integer(a), right = to.integer(b);
  if (!to.has("EX")) {
    to.assign_test(results, narrow_test(to, left, right, relation));
    const Slot result = results.empty() ? no_slot : to.bits(results[0]);
    if (result >= max_variables || to.statement().guard) return;
    // These are kept so that the second half can compare whole 64-bit values, whose course a loop summary can follow.
    to.move(to.hidden('a', result), left);
    to.move(to.hidden('b', result), right);
    to.low_comparisons[result] = relation;
    return;
  }
  const Operand& low_test = to.peek(1);
  const Slot low = to.bits(low_test);
  const auto half = low_test.inverted ? to.low_comparisons.end() : to.low_comparisons.find(low);
  const auto was = [&](u32 outcomes) { return half != to.low_comparisons.end() && (half->second & 7) == outcomes; };
  const u32 mirrored = (relation & when_equal) | (relation & when_less) << 2 | (relation & when_greater) >> 2;
  if (was(relation & 7) || was(mirrored)) {  // The first half may have had its operands the other way round.
    const Slot first = to.hidden('a', low), second = to.hidden('b', low);
    const bool swapped = !was(relation & 7);
    to.assign_test(results,
                   wide_test(to, {swapped ? second : first, left}, {swapped ? first : second, right}, relation));
  } else {
    const Slot tied = narrow_test(to, left, right, when_equal);
    to.assign_test(results, to.select(tied, to.predicate(low_test), narrow_test(to, left, right, relation)));
  }
}

}  // namespace roofcast::sass::rules
