#include <algorithm>

#include "roofcast/sass/decode/floats.hpp"
#include "roofcast/sass/decode/rules.hpp"

namespace roofcast::sass::rules {
namespace {

struct IntegerType {
  int bits;
  bool is_signed;

  [[nodiscard]] u64 largest() const { return ~u64{0} >> (64 - bits + int{is_signed}); }
  [[nodiscard]] u64 least() const { return is_signed ? ~largest() : 0; }
};

IntegerType integer_type(const Statement& statement) {
  const int index = statement.choice({"U2", "S2", "U4", "S4", "U8", "S8", "U16", "S16", "U32", "S32", "U64", "S64"}, 9);
  return {2 << index / 2, index % 2 == 1};
}

Pair widened(Lowering& to, Slot single) {
  return to.apply(non_affine, [](float a) { return double{a}; }, single);
}

Slot as_single(Lowering& to, const Operand& source, Format format) {
  return format == single_format ? flushed_real(to, source) : half_as_float(to, source, format == bf16_format);
}

/// Follows the statement's rounding, RELU and SATFINITE.
Slot narrowed(Lowering& to, Pair value, Format format) {
  const auto convert = [](double a, Fixed kind, Fixed rounding, Fixed relu, Fixed finite) {
    return narrow_floats[kind.value].bits_for(relu.value && a <= 0 ? 0 : a, rounding.value, finite.value);
  };
  if (format >= single_format) return to.unknown_value();
  return to.apply_seldom(convert, value, to.number(format), to.number(rounding_of(to.statement())),
                         to.number(to.has("RELU")), to.number(to.has("SATFINITE")));
}

bool narrows_plainly(const Lowering& to, Format format) {
  return format <= bf16_format && rounding_of(to.statement()) == to_nearest && !to.has("RELU") && !to.has("SATFINITE");
}

void assign_double(Lowering& to, const Operand& destination, Pair value, Format format) {
  if (format == double_format) return to.assign(destination, value);
  if (format != single_format) return to.assign(destination, narrowed(to, value, format));
  const auto rounded = [](double a, Fixed mode) { return rounded_float(a, mode.value); };
  to.assign(destination, to.apply(non_affine, rounded, value, to.number(rounding_of(to.statement()))));
}

void use_wide_pipe(Lowering& to, bool wide) {
  if (wide && to.instruction().operation.pipe == Pipe::special) to.instruction().operation.pipe = Pipe::convert_fp64;
}

Slot single_as_word(Lowering& to, Slot value, IntegerType type, u32 for_nan) {
  const auto converted = [](float a, Fixed mode, Fixed least, Fixed largest, Fixed nan) {
    const float whole = rounded_whole(a, mode.value), lowest = static_cast<float>(static_cast<i32>(least.value));
    const u32 is_high = u32{whole >= 0x1p31F};
    const float lowered = whole - float_of(bits_of(0x1p31F) & (0 - is_high));
    const float part =
        float_of(either(whole > lowest, either(lowered < 0x1p31F, bits_of(lowered), 0), bits_of(lowest)));
    const u32 word = static_cast<u32>(static_cast<i32>(part)) + (is_high << 31);
    return either(std::isnan(a), nan.value, either(whole >= static_cast<float>(largest.value), largest.value, word));
  };
  return to.apply(non_affine, converted, value, to.number(rounding_of(to.statement())),
                  to.number(static_cast<u32>(type.least())), to.number(static_cast<u32>(type.largest())),
                  to.number(for_nan));
}

Slot clamped(Lowering& to, Slot value, IntegerType type) {
  const auto clamp = [](i32 a, i32 least, i32 largest) { return std::clamp(a, least, largest); };
  return to.apply_seldom(clamp, value, to.number(static_cast<u32>(type.least())),
                         to.number(static_cast<u32>(std::min<u64>(type.largest(), INT32_MAX))));
}

/// Packs two fields of `bits` each, below as much of a third value as fits.
Slot packed_fields(Lowering& to, Slot low, Slot high, Slot rest, int bits) {
  const auto pack = [](u32 a, u32 b, u32 c, Fixed width) {
    const u32 mask = (1U << width.value) - 1;
    return (a & mask) | ((b & mask) | c << width.value) << width.value;
  };
  return to.apply(non_affine, pack, low, high, rest, to.number(bits));
}

}  // namespace

void to_float(Lowering& to) {
  const Operand &destination = to.take(), &source = to.take();
  const auto [bits, is_signed] = integer_type(to.statement());
  const Format format = format_named(to.statement());
  use_wide_pipe(to, bits == 64 || format == double_format);
  if (bits == 32 && is_signed && format == single_format && rounding_of(to.statement()) == to_nearest)
    return to.assign(destination,
                     to.apply(non_affine, [](i32 a) { return static_cast<float>(a); }, to.integer(source)));

  const auto exact = [](u32 a, Fixed first_bit, Fixed mask, Fixed sign) {
    // The word is taken as a signed one with an offset, which every vector unit can convert.
    const u32 biased = (a >> first_bit.value & mask.value) ^ sign.value;
    return static_cast<double>(static_cast<i32>(biased ^ float_sign)) + (0x1p31 - sign.value);
  };
  const auto as_double = [&, bits = bits](Slot word, int first_bit, bool sign) {
    const int width = std::min(bits, 32);
    return to.apply(non_affine, exact, word, to.number(first_bit), to.number(~0U >> (32 - width)),
                    to.number(u32{sign} << (width - 1)));
  };
  if (bits < 64) {
    const int first_bit =
        8 * source.has(".B1") + 16 * (source.has(".B2") || source.has(".H1")) + 24 * source.has(".B3");
    return assign_double(to, destination, as_double(to.integer(source), first_bit, is_signed), format);
  }
  const Pair words = to.wide_integer(source), low = as_double(words.low, 0, false),
             high = as_double(words.high, 0, is_signed);
  if (format == double_format)
    return to.assign(destination, fused_doubles(to, high, to.wide_real({.real = 0x1p32}), low));
  const auto joined = [](double upper, double lower) { return sum_rounded_to_odd(upper * 0x1p32, lower); };
  assign_double(to, destination, to.apply(non_affine, joined, high, low), format);
}

void to_integer(Lowering& to) {
  const Operand &destination = to.take(), &source = to.take();
  const IntegerType type = integer_type(to.statement());
  const Format format = format_named(to.statement());
  use_wide_pipe(to, type.bits == 64 || format == double_format);
  // Without NTZ ("NaN to zero"), a NaN gives the top bit alone.
  if (type.bits <= 32 && format != double_format)
    return to.assign(destination, single_as_word(to, as_single(to, source, format), type,
                                                 to.has("NTZ") ? 0 : 1U << (type.bits - 1)));

  const auto converted = [](double a, Fixed mode, Fixed width, Fixed sign) {
    const IntegerType range{static_cast<int>(width.value), sign.value != 0};
    const double whole = rounded_whole(a, mode.value);
    if (std::isnan(whole)) return u64{1} << (range.bits - 1);
    if (whole >= static_cast<double>(range.largest())) return range.largest();
    if (whole <= static_cast<double>(static_cast<i64>(range.least()))) return range.least();
    return whole < 0 ? static_cast<u64>(static_cast<i64>(whole)) : static_cast<u64>(whole);
  };
  const Pair value = format == double_format ? to.wide_real(source) : widened(to, as_single(to, source, format));
  const Pair result = to.apply(non_affine, converted, value, to.number(rounding_of(to.statement())),
                               to.number(type.bits), to.number(type.is_signed));
  to.assign(destination, result.low);
  if (type.bits == 64) to.assign(destination, result.high, 1);
}

void float_to_float(Lowering& to) {
  const Operand &destination = to.take(), &source = to.take();
  const Format result = format_named(to.statement()), given = format_named(to.statement(), 1);
  use_wide_pipe(to, result == double_format || given == double_format);
  if (given == double_format && result <= bf16_format) {
    // A double's NaN keeps its sign and the start of its fraction.
    const auto convert = [](double a, Fixed kind, Fixed rounding) {
      const NarrowFloat& type = narrow_floats[kind.value];
      if (!std::isnan(a)) return type.bits_for(a, rounding.value);
      const auto high = static_cast<u32>(std::bit_cast<u64>(a) >> 32);
      return (high >> 16 & 0x8000) | (type.largest() + 1) | ((high | 1 << 19) & 0xfffff) >> (20 - type.fraction_bits);
    };
    return to.assign(destination, to.apply_seldom(convert, to.wide_real(source), to.number(result),
                                                  to.number(rounding_of(to.statement()))));
  }
  if (given == double_format) return assign_double(to, destination, to.wide_real(source), result);
  const Slot single = as_single(to, source, given);
  if (narrows_plainly(to, result))
    return to.assign(destination, packed_halves(to, single, to.number(0), result == bf16_format));
  assign_double(to, destination, widened(to, single), result);
}

void round_to_whole(Lowering& to) {
  const Operand &destination = to.take(), &source = to.take();
  const Format format = format_named(to.statement());
  const Slot rounding = to.number(rounding_of(to.statement()));
  use_wide_pipe(to, format == double_format);
  if (format == double_format) {
    const auto rounded = [](double a, Fixed mode) { return rounded_whole(a, mode.value); };
    return to.assign(destination, to.apply(non_affine, rounded, to.wide_real(source), rounding));
  }
  const auto rounded = [](float a, Fixed mode) { return canonical(rounded_whole(a, mode.value)); };
  const Slot whole = to.apply(non_affine, rounded, as_single(to, source, format), rounding);
  to.assign(destination,
            format == single_format ? whole : packed_halves(to, whole, to.number(0), format == bf16_format));
}

/// Before sm_89 the formats go unnamed where they are F16 and F32.
void pack_floats(Lowering& to) {
  const Operand& destination = to.take();
  const Format result = format_named(to.statement(), 0, half_format), given = format_named(to.statement(), 1);
  const bool unpacks = to.has("UNPACK_B") || to.has("UNPACK_B_MERGE_C");
  if (result >= single_format || given > single_format || to.has("RS"))
    return to.assign(destination, to.unknown_value());
  Slot high = to.number(0), low = high;
  if (unpacks) {
    const Operand& source = to.take();
    const auto field = [](u32 a, Fixed shift, Fixed kind) {
      return narrow_floats.at(kind.value).value_of(a >> shift.value);
    };
    const u32 first_bit = source.has(".H1") ? 16 : 0;
    low = to.apply_seldom(field, to.bits(source), to.number(first_bit), to.number(given));
    high = to.apply_seldom(field, to.bits(source), to.number(first_bit + (given <= bf16_format ? 16 : 8)),
                           to.number(given));
  } else {
    if (!to.has("PACK_B") && !to.has("MERGE_C")) high = to.real(to.take());
    low = to.real(to.take());
  }
  if (result == tf32_format) {
    constexpr int unused_bits = 13;
    return to.assign(destination,
                     to.apply_seldom([](u32 a) { return a << unused_bits; }, narrowed(to, widened(to, low), result)));
  }
  if (narrows_plainly(to, result) && !to.has("MERGE_C"))
    return to.assign(destination, packed_halves(to, low, high, result == bf16_format));
  const Operand& rest = to.take();
  const Slot merged = rest.has(".H1") ? to.apply_seldom([](u32 a) { return a >> 16; }, to.bits(rest)) : to.bits(rest);
  low = narrowed(to, widened(to, low), result);
  high = to.has("MERGE_C") ? merged : narrowed(to, widened(to, high), result);
  to.assign(destination, packed_fields(to, low, high, merged, result <= bf16_format ? 16 : 8));
}

void narrow_integer(Lowering& to) {
  const Operand& destination = to.take();
  to.assign(destination,
            to.has("SAT") ? clamped(to, to.integer(to.take()), integer_type(to.statement())) : to.unknown_value());
}

void pack_integers(Lowering& to) {
  const Operand& destination = to.take();
  const IntegerType type = integer_type(to.statement());
  const auto take_field = [&] {
    if (to.statement().name == "F2IP") return single_as_word(to, to.real(to.take()), type, 0);
    return clamped(to, to.integer(to.take()), type);
  };
  const Slot high = take_field(), low = take_field();
  const Operand& rest = to.take();
  to.assign(destination, rest.has(".H1") || to.has("RELU") || type.bits > 16
                             ? to.unknown_value()
                             : packed_fields(to, low, high, to.bits(rest), type.bits));
}

}  // namespace roofcast::sass::rules
