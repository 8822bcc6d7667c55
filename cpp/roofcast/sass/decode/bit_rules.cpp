#include <algorithm>

#include "roofcast/sass/decode/rules.hpp"

namespace roofcast::sass::rules {
namespace {

// These are the truth tables of the three inputs alone.
constexpr u32 table_a = 0xf0, table_b = 0xcc, table_c = 0xaa;

u32 look_up(u32 a, u32 b, u32 c, u32 table) {
  const auto entry = [table](int index) { return 0 - (table >> index & 1); };
  const auto choose = [](u32 bits, u32 set, u32 clear) { return clear ^ (bits & (set ^ clear)); };
  return choose(a, choose(b, choose(c, entry(7), entry(6)), choose(c, entry(5), entry(4))),
                choose(b, choose(c, entry(3), entry(2)), choose(c, entry(1), entry(0))));
}

Slot bitwise(Lowering& to, Slot a, Slot b, Slot c, u32 table) {
  // Compilers write a sum as OR when its terms share no bit, so OR counts as linear.
  if (table == (table_a | table_b)) return to.apply(linear, [](u32 x, u32 y) { return x | y; }, a, b);
  if (table == (table_a & table_b)) return to.apply(non_affine, [](u32 x, u32 y) { return x & y; }, a, b);
  if (table == (table_a ^ table_b)) return to.apply(non_affine, [](u32 x, u32 y) { return x ^ y; }, a, b);
  Shape shape = non_affine;
  if (table == (table_a | table_b | table_c) || table == (~table_b & 0xff)) shape = linear;
  if (table == (table_a | (table_b & table_c))) shape = {0b110};
  if (table == (table_c | (table_a & table_b))) shape = {0b011};
  return to.apply(
      shape, [](u32 x, u32 y, u32 z, Fixed t) { return look_up(x, y, z, t.value); }, a, b, c, to.number(table));
}

Slot shift_distance(Lowering& to, const Operand& distance, u32 width) {
  if (distance.is(Operand::Kind::number)) {
    const auto value = static_cast<u32>(distance.bits);
    return to.number(to.has("W") ? value % width : std::min(value, width));
  }
  if (to.has("W"))
    return to.apply(non_affine, [](u32 a, Fixed w) { return a & (w.value - 1); }, to.bits(distance), to.number(width));
  return to.apply(non_affine, [](u32 a, Fixed w) { return std::min(a, w.value); }, to.bits(distance), to.number(width));
}

/// Lowers the shifts of one word by a constant, which are most of them, in a form that vectorises.
std::optional<Slot> plain_shift(Lowering& to, Pair value, const Operand& distance) {
  if (!distance.is(Operand::Kind::number) || distance.bits < 0 || distance.bits > 31) return std::nullopt;
  const Slot by = to.number(static_cast<u32>(distance.bits));
  if (to.has("L") == to.has("HI")) return std::nullopt;
  if (to.has("L")) return to.apply(linear, [](u32 a, Fixed s) { return a << s.value; }, value.low, by);
  if (to.has("U32") || to.has("U64"))
    return to.apply(non_affine, [](u32 a, Fixed s) { return a >> s.value; }, value.high, by);
  const bool extends_sign = distance.bits == 31;
  return to.apply(extends_sign ? linear : non_affine, [](i32 a, Fixed s) { return a >> s.value; }, value.high, by);
}

Register predicate_in(const Operand& all, int index) { return {index, all.text.starts_with('U')}; }

}  // namespace

void funnel_shift(Lowering& to) {
  const Operand &destination = to.take(), &low = to.take(), &distance = to.take();
  const Pair value{to.bits(low), to.bits(to.take())};
  if (const auto result = plain_shift(to, value, distance)) {
    to.assign(destination, *result);
    return;
  }
  const bool wide = to.has("U64") || to.has("S64");
  const Slot by = shift_distance(to, distance, wide ? 64 : 32);
  Pair result;
  if (to.has("L")) {
    const Shape shape = wide || !to.has("HI") ? Shape{0b100} : non_affine;
    result = to.apply(shape, [](u64 a, u32 s) { return s < 64 ? a << s : 0; }, value, by);
  } else if (to.has("S32") || to.has("S64")) {
    result = to.apply(non_affine, [](i64 a, u32 s) { return a >> std::min(s, 63U); }, value, by);
  } else {
    result = to.apply(non_affine, [](u64 a, u32 s) { return s < 64 ? a >> s : 0; }, value, by);
  }
  to.assign(destination, to.has("HI") ? result.high : result.low);
}

void logic(Lowering& to) {
  const auto nonzero = to.take_predicates();
  const Operand& destination = to.take();
  const Slot a = to.integer(to.take()), b = to.integer(to.take()), c = to.integer(to.take());
  const Slot result = bitwise(to, a, b, c, to.take().bits & 0xff);
  if (!nonzero.empty()) {
    const auto test = [](u32 x, u32 p, Fixed both) { return both.value ? u32{x != 0} & p : u32{x != 0} | p; };
    to.assign(nonzero[0], to.apply(non_affine, test, result, to.take_predicate(false), to.number(to.has("PAND"))));
  }
  to.assign(destination, result);
}

void predicate_logic(Lowering& to) {
  const Operand &first = to.take(), &second = to.take();
  const Slot a = to.predicate(to.take()), b = to.predicate(to.take()), c = to.predicate(to.take());
  const auto test = [](u32 x, u32 y, u32 z, Fixed table) { return look_up(x, y, z, table.value) & 1; };
  const Slot first_result = to.apply(linear, test, a, b, c, to.bits(to.take()));
  to.assign(second, to.apply(linear, test, a, b, c, to.bits(to.take())));
  to.assign(first, first_result);
}

void count_bits(Lowering& to) {
  const Operand& destination = to.take();
  // Most vector units cannot count bits, so this adds them up in ever wider fields.
  const auto count = [](u32 a) {
    a -= a >> 1 & 0x55555555;
    a = (a & 0x33333333) + (a >> 2 & 0x33333333);
    return ((a + (a >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
  };
  to.assign(destination, to.apply(non_affine, count, to.integer(to.take())));
}

void find_bit(Lowering& to) {
  const Operand& destination = to.take();
  const auto found = to.take_predicates();
  const auto highest = [](u32 a, Fixed is_signed, Fixed as_shift) {
    const int zeros = std::countl_zero(is_signed.value && a >> 31 ? ~a : a);
    return zeros < 32 && as_shift.value ? zeros : 31 - zeros;
  };
  const Slot result =
      to.apply(non_affine, highest, to.integer(to.take()), to.number(!to.has("U32")), to.number(to.has("SH")));
  if (!found.empty()) to.assign(found[0], to.apply(non_affine, [](i32 a) { return u32{a >= 0}; }, result));
  to.assign(destination, result);
}

void reverse_bits(Lowering& to) {
  const Operand& destination = to.take();
  const auto reversed = [](u32 a) {
    a = (a & 0x55555555) << 1 | (a >> 1 & 0x55555555);
    a = (a & 0x33333333) << 2 | (a >> 2 & 0x33333333);
    a = (a & 0x0f0f0f0f) << 4 | (a >> 4 & 0x0f0f0f0f);
    return __builtin_bswap32(a);
  };
  to.assign(destination, to.apply(non_affine, reversed, to.integer(to.take())));
}

void bit_mask(Lowering& to) {
  const Operand& destination = to.take();
  const Slot start = shift_distance(to, to.take(), 32), width = shift_distance(to, to.take(), 32);
  to.assign(
      destination,
      to.apply(non_affine, [](u32 s, u32 w) { return static_cast<u32>(((u64{1} << w) - 1) << s); }, start, width));
}

void extend(Lowering& to) {
  const Operand& destination = to.take();
  const Slot value = to.bits(to.take()), width = shift_distance(to, to.take(), 32);
  const auto extended = [](u32 a, u32 w, Fixed is_signed) {
    const u32 sign = is_signed.value ? static_cast<u32>(u64{1} << w >> 1) : 0;
    return ((a & static_cast<u32>((u64{1} << w) - 1)) ^ sign) - sign;
  };
  to.assign(destination, to.apply(non_affine, extended, value, width, to.number(!to.has("U32"))));
}

void permute(Lowering& to) {
  const Operand& destination = to.take();
  const Slot low = to.bits(to.take());
  Slot selector = to.bits(to.take());
  if (const int mode = to.statement().choice({"F4E", "B4E", "RC8", "ECL", "ECR", "RC16"}); mode >= 0) {
    // Each mode of PTX's `prmt` has four selectors, of which the first is lowest.
    static constexpr std::array<u64, 6> modes{0x6543'5432'4321'3210, 0x0123'7012'6701'5670, 0x3333'2222'1111'0000,
                                              0x3333'3222'3211'3210, 0x3210'2210'1110'0000, 0x3232'1010'3232'1010};
    const auto chosen = [](u32 index, Fixed which) { return static_cast<u32>(modes[which.value] >> 16 * (index & 3)); };
    selector = to.apply_seldom(chosen, selector, to.number(mode));
  }
  const auto permuted = [](u32 first, u32 second, u32 choices) {
    const auto byte = [&](int index) {
      const u32 choice = choices >> 4 * index, value = ((choice & 4) != 0 ? second : first) >> 8 * (choice & 3);
      return (((choice & 8) != 0 ? 0 - (value >> 7 & 1) : value) & 0xff) << 8 * index;
    };
    return byte(0) | byte(1) | byte(2) | byte(3);
  };
  to.assign(destination, to.apply(non_affine, permuted, low, to.bits(to.take()), selector));
}

void pack_predicates(Lowering& to) {
  const Operand &destination = to.take(), &all = to.take();
  Slot result = to.bits(to.take());
  const i64 chosen = to.take().bits;
  const int first_bit = 8 * to.statement().choice({"B0", "B1", "B2", "B3"}, 0);
  const auto inserted = [](u32 a, u32 p, Fixed bit) { return (a & ~(1U << bit.value)) | p << bit.value; };
  for (int i = 0; i < true_predicate; ++i) {
    if (chosen >> i & 1)
      result = to.apply(linear, inserted, result, to.predicate_slot(predicate_in(all, i)), to.number(first_bit + i));
  }
  to.assign(destination, result);
}

void unpack_predicates(Lowering& to) {
  const Operand &all = to.take(), &source = to.take();
  const i64 chosen = to.take().bits;
  const int first_bit = 8 * source.has(".B1") + 16 * source.has(".B2") + 24 * source.has(".B3");
  const auto bit_of = [](u32 a, Fixed bit) { return a >> bit.value & 1; };
  for (int i = 0; i < true_predicate; ++i) {
    if (chosen >> i & 1)
      to.move(to.predicate_slot(predicate_in(all, i)),
              to.apply(non_affine, bit_of, to.bits(source), to.number(first_bit + i)));
  }
}

}  // namespace roofcast::sass::rules
