// These rules do integer arithmetic on the bytes or halves of a word.
#include <algorithm>

#include "roofcast/sass/decode/rules.hpp"

namespace roofcast::sass::rules {
namespace {

/// Extracts a field of `bits` that starts at a bit.
i64 field_at(u32 word, u32 first_bit, u32 bits, bool is_signed) {
  const u32 top = word >> first_bit << (32 - bits);
  return is_signed ? i64{static_cast<i32>(top) >> (32 - bits)} : i64{top >> (32 - bits)};
}

enum FieldOperation : std::uint8_t { field_sum, field_difference, field_least, field_greatest, field_distance };

struct Fields {
  u32 bits = 32;
  bool is_signed = true;
};

Fields fields_of(const Statement& statement) {
  const int index = statement.choice({"U8x4", "S8x4", "U16x2", "S16x2", "U32", "S32", "8x4", "", "16x2"}, 5) % 6;
  return {8U << index / 2, index % 2 == 1};
}

Slot by_field(Lowering& to, Slot operation, Slot a, Slot b, Fields fields, bool saturates = false) {
  const auto combined = [](u32 x, u32 y, u32 which, Fixed bits, Fixed is_signed, Fixed clamps) {
    const i64 mask = (i64{1} << bits.value) - 1, least = is_signed.value ? ~(mask >> 1) : 0;
    u32 result = 0;
    for (u32 bit = 0; bit < 32; bit += bits.value) {
      const i64 p = field_at(x, bit, bits.value, is_signed.value), q = field_at(y, bit, bits.value, is_signed.value);
      const i64 value = std::array{p + q, p - q, std::min(p, q), std::max(p, q), std::abs(p - q)}[which];
      result |= static_cast<u32>((clamps.value ? std::clamp(value, least, least + mask) : value) & mask) << bit;
    }
    return result;
  };
  return to.apply_seldom(combined, a, b, operation, to.number(fields.bits), to.number(fields.is_signed),
                         to.number(saturates));
}

Slot take_field_sum(Lowering& to, Fields fields) {
  const Operand *a = &to.take(), *b = &to.take();
  if (a->negated) std::swap(a, b);
  return by_field(to, to.number(b->negated ? field_difference : field_sum), to.bits(*a), to.bits(*b), fields,
                  to.has("ISAT"));
}

/// Sums the products of `Count` fields of the first word with as many bytes of the second.
template <u32 Count>
Slot dot_product_of(Lowering& to, Slot a, Slot b, Slot sum, bool first_signed, bool second_signed, u32 first_bit) {
  constexpr u32 bits = 32 / Count;
  const auto dot = [](u32 x, u32 y, u32 total, Fixed x_sign, Fixed y_sign, Fixed skipped) {
#pragma GCC unroll 4
    for (u32 i = 0; i < Count; ++i) {
      total += (((x >> bits * i & ((1U << bits) - 1)) ^ x_sign.value) - x_sign.value) *
               (((y >> skipped.value >> 8 * i & 0xff) ^ y_sign.value) - y_sign.value);
    }
    return total;
  };
  return to.apply(non_affine, dot, a, b, sum, to.number(u32{first_signed} << (bits - 1)),
                  to.number(u32{second_signed} << 7), to.number(first_bit));
}

}  // namespace

bool works_on_fields(const Statement& statement) { return fields_of(statement).bits < 32 || statement.has("ISAT"); }

void add_fields(Lowering& to) {
  const Operand& destination = to.take();
  to.assign(destination, take_field_sum(to, fields_of(to.statement())));
}

void field_minimum(Lowering& to) {
  const Fields fields = fields_of(to.statement());
  const Operand& destination = to.take();
  const auto firsts = to.take_predicates();
  const Slot first = to.statement().name.ends_with("ADDMNMX") ? take_field_sum(to, fields) : to.bits(to.take());
  std::vector others{to.bits(to.take())};
  if (to.statement().name.ends_with('3')) others.push_back(to.bits(to.take()));
  const Slot operation = to.select(to.take_predicate(true), to.number(field_least), to.number(field_greatest));
  Slot result = first;
  for (const Slot other : others) result = by_field(to, operation, result, other, fields);
  // The predicates tell of each half whether it is the first operand's.
  const auto same_half = [](u32 a, u32 b, Fixed half) { return u32{((a ^ b) >> 16 * half.value & 0xffff) == 0}; };
  for (u32 half = 0; half < std::min<std::size_t>(firsts.size(), 2); ++half)
    to.assign(firsts[half], to.apply_seldom(same_half, result, first, to.number(half)));
  to.assign(destination,
            to.has("RELU") ? by_field(to, to.number(field_greatest), result, to.number(0), fields) : result);
}

void absolute_difference(Lowering& to) {
  const bool of_bytes = to.statement().name.ends_with('4');
  const Operand& destination = to.take();
  const Slot a = to.bits(to.take()), b = to.bits(to.take()), c = to.bits(to.take());
  const Slot distances =
      by_field(to, to.number(field_distance), a, b, {of_bytes ? 8U : 32U, !to.has("U8") && !to.has("U32")});
  if (!of_bytes) return to.assign(destination, to.sum(distances, c));
  to.assign(destination,
            to.has("ACC") ? dot_product_of<4>(to, distances, to.number(0x01010101), c, false, false, 0) : distances);
}

void dot_product(Lowering& to) {
  const Operand& destination = to.take();
  const Slot a = to.bits(to.take()), b = to.bits(to.take()), c = to.integer(to.take());
  const bool first_signed = to.statement().choice({"S8", "S16", "U8", "U16"}, 0) < 2;
  const bool second_signed = to.statement().opcode.ends_with("S8");
  to.assign(destination, to.has("2A")
                             ? dot_product_of<2>(to, a, b, c, first_signed, second_signed, to.has("HI") ? 16 : 0)
                             : dot_product_of<4>(to, a, b, c, first_signed, second_signed, 0));
}

}  // namespace roofcast::sass::rules
