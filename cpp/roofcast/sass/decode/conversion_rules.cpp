#include <algorithm>

#include "roofcast/sass/decode/floats.hpp"
#include "roofcast/sass/decode/rules.hpp"

namespace roofcast::sass::rules {
namespace {

enum Format : std::uint8_t { half_format, bf16_format, single_format, double_format };

Format format_named(const Statement& statement, int skipped = 0) {
  constexpr std::array<std::string_view, 4> names{"F16", "BF16", "F32", "F64"};
  for (const auto modifier : statement.modifiers) {
    const auto* found = std::find(names.begin(), names.end(), modifier);
    if (found != names.end() && skipped-- == 0) return static_cast<Format>(found - names.begin());
  }
  return single_format;
}

struct IntegerType {
  int bits;
  bool is_signed;
};

IntegerType integer_type(const Statement& statement) {
  const int index = statement.choice({"U8", "S8", "U16", "S16", "U32", "S32", "U64", "S64"}, 5);
  return {8 << index / 2, index % 2 == 1};
}

/// The two halves of an operand, each as a float.
struct Halves {
  Slot low;
  Slot high;
};

Halves halves_of(Lowering& to, const Operand& operand, bool bf16) {
  const auto part = [](u32 a, Fixed shift, Fixed is_bf16) { return from_half(a >> shift.value, is_bf16.value); };
  const auto signed_bits = [](u32 a, Fixed kept, Fixed flipped) { return (a & kept.value) ^ flipped.value; };
  if (operand.has(".F32")) return {to.real(operand), to.real(operand)};
  const Slot word = to.apply(non_affine, signed_bits, to.bits(operand), to.number(operand.absolute ? 0x7fff7fff : ~0U),
                             to.number(operand.negated ? 0x80008000 : 0));
  return {to.apply(non_affine, part, word, to.number(operand.has(".H1") ? 16 : 0), to.number(bf16)),
          to.apply(non_affine, part, word, to.number(operand.has("H0_H0") ? 0 : 16), to.number(bf16))};
}

Halves take_halves(Lowering& to, bool bf16) {
  if (!to.peek().is(Operand::Kind::number)) return halves_of(to, to.take(), bf16);
  const Slot high = to.bits(to.take());
  return {to.bits(to.take()), high};
}

Slot packed(Lowering& to, Halves value, bool bf16) {
  const auto pack = [](float low, float high, Fixed b) { return to_half(low, b.value) | to_half(high, b.value) << 16; };
  return to.apply(non_affine, pack, value.low, value.high, to.number(bf16));
}

Pair as_double(Lowering& to, const Operand& source, Format format) {
  if (format == double_format) return to.wide_real(source);
  const bool as_is = format == single_format || source.real;
  const Slot value = as_is ? to.real(source) : halves_of(to, source, format == bf16_format).low;
  return to.apply(non_affine, [](float a) { return double{a}; }, value);
}

void assign_double(Lowering& to, const Operand& destination, Pair value, Format format, u32 rounding) {
  if (format == double_format) {
    to.assign(destination, value);
    return;
  }
  const Slot single = to.apply(
      non_affine, [](double a, Fixed mode) { return rounded_float(a, mode.value); }, value, to.number(rounding));
  to.assign(destination, format == single_format ? single : packed(to, {single, to.number(0)}, format == bf16_format));
}

void use_wide_pipe(Lowering& to, bool wide) {
  if (wide && to.instruction().operation.pipe == Pipe::special) to.instruction().operation.pipe = Pipe::convert_fp64;
}

u64 saturated(double whole, int bits, bool is_signed) {
  const int magnitude_bits = bits - is_signed;
  const u64 largest = ~u64{0} >> (64 - magnitude_bits);
  const double limit = std::ldexp(1.0, magnitude_bits);
  if (whole >= limit) return largest;
  if (whole >= 0) return static_cast<u64>(whole);
  if (!is_signed || std::isnan(whole)) return 0;
  return whole <= -limit ? ~largest : static_cast<u64>(static_cast<i64>(whole));
}

}  // namespace

void to_float(Lowering& to) {
  const Operand &destination = to.take(), &source = to.take();
  const auto [bits, is_signed] = integer_type(to.statement());
  const Format format = format_named(to.statement());
  const u32 rounding = rounding_of(to.statement());
  use_wide_pipe(to, bits == 64 || format == double_format);
  if (bits == 32 && is_signed && format == single_format && rounding == to_nearest) {
    to.assign(destination, to.apply(non_affine, [](i32 a) { return static_cast<float>(a); }, to.integer(source)));
    return;
  }
  const auto converted = [](u64 a, Fixed first_bit, Fixed unused_bits, Fixed sign) {
    const u64 top = a >> first_bit.value << unused_bits.value;
    return sign.value ? static_cast<double>(static_cast<i64>(top) >> unused_bits.value)
                      : static_cast<double>(top >> unused_bits.value);
  };
  const Pair value = bits == 64 ? to.wide_integer(source) : Pair{to.integer(source), to.number(0)};
  const int first_bit = 8 * source.has(".B1") + 16 * (source.has(".B2") || source.has(".H1")) + 24 * source.has(".B3");
  assign_double(
      to, destination,
      to.apply(non_affine, converted, value, to.number(first_bit), to.number(64 - bits), to.number(is_signed)), format,
      rounding);
}

void to_integer(Lowering& to) {
  const Operand &destination = to.take(), &source = to.take();
  const auto [bits, is_signed] = integer_type(to.statement());
  const Format format = format_named(to.statement());
  const u32 rounding = rounding_of(to.statement());
  use_wide_pipe(to, bits == 64 || format == double_format);
  if (bits == 32 && is_signed && format == single_format && rounding == toward_zero) {
    const auto truncated = [](float a) {
      return std::abs(a) < 0x1p31F ? static_cast<u32>(static_cast<i32>(a)) : static_cast<u32>(saturated(a, 32, true));
    };
    to.assign(destination, to.apply(non_affine, truncated, to.real(source)));
    return;
  }
  const auto converted = [](double a, Fixed mode, Fixed width, Fixed sign) {
    return saturated(rounded_whole(a, mode.value), static_cast<int>(width.value), sign.value);
  };
  const Pair result = to.apply(non_affine, converted, as_double(to, source, format), to.number(rounding),
                               to.number(bits), to.number(is_signed));
  to.assign(destination, result.low);
  if (bits == 64) to.assign(destination, result.high, 1);
}

void float_to_float(Lowering& to) {
  const Operand &destination = to.take(), &source = to.take();
  const bool rounds_to_whole = to.statement().name.ends_with("RND");
  const Format result = format_named(to.statement()),
               given = rounds_to_whole ? result : format_named(to.statement(), 1);
  const u32 rounding = rounding_of(to.statement());
  use_wide_pipe(to, result == double_format || given == double_format);
  Pair value = as_double(to, source, given);
  if (rounds_to_whole)
    value = to.apply(
        non_affine, [](double a, Fixed mode) { return rounded_whole(a, mode.value); }, value, to.number(rounding));
  assign_double(to, destination, value, result, rounding);
}

void pack_floats(Lowering& to) {
  const Operand& destination = to.take();
  const Slot high = to.real(to.take()), low = to.real(to.take());
  if (to.has("TF32")) {
    to.assign(destination, low);
  } else {
    to.assign(destination, to.has("PACK_AB") ? packed(to, {low, high}, to.has("BF16")) : to.unknown_value());
  }
}

void half_arithmetic(Lowering& to) {
  to.instruction().operation.bf16 = to.has("BF16_V2");
  const Operand& destination = to.take();
  const bool bf16 = to.has("BF16_V2");
  const int kind = to.statement().name.starts_with("HADD") ? 0 : to.statement().name.starts_with("HMUL") ? 1 : 2;
  const Halves a = take_halves(to, bf16), b = take_halves(to, bf16);
  Halves result{};
  if (to.statement().name.starts_with("HMNMX")) {
    const auto extreme = [](float x, float y, u32 least) { return u32{x < y} == least ? x : y; };
    const Slot least = to.take_predicate(true);
    result = {to.apply(non_affine, extreme, a.low, b.low, least), to.apply(non_affine, extreme, a.high, b.high, least)};
  } else {
    const Slot one = to.number(std::bit_cast<u32>(1.0F)), zero = to.number(std::bit_cast<u32>(-0.0F));
    const Halves factor = kind == 0 ? Halves{one, one} : b;
    const Halves addend = kind == 0 ? b : kind == 1 ? Halves{zero, zero} : take_halves(to, bf16);
    const auto fused = [](float x, float y, float z, Fixed relu) {
      return relu.value ? std::max(x * y + z, 0.0F) : x * y + z;
    };
    const Slot relu = to.number(to.has("RELU"));
    result = {to.apply(non_affine, fused, a.low, factor.low, addend.low, relu),
              to.apply(non_affine, fused, a.high, factor.high, addend.high, relu)};
  }
  // With -RZ as a factor or a term these only convert a half or load a constant.
  const Operand* first = to.statement().find(Operand::Kind::value_register, 1);
  if (first != nullptr && first->named.zero()) to.instruction().operation.flops = 0;
  to.assign(destination, to.has("F32") ? result.low : packed(to, result, bf16));
}

void half_compare(Lowering& to) {
  to.instruction().operation.bf16 = to.has("BF16_V2");
  const bool to_register = !to.peek().is(Operand::Kind::predicate), bf16 = to.has("BF16_V2");
  const auto results = to_register ? std::vector{to.take()} : to.take_predicates();
  const Halves a = take_halves(to, bf16), b = take_halves(to, bf16);
  const auto test = [](float x, float y, Fixed relation, u32 p, Fixed either) {
    return either.value ? satisfies(x, y, relation.value) | p : satisfies(x, y, relation.value) & p;
  };
  const Slot relation = to.number(relation_of(to.statement())), other = to.take_predicate(true),
             either = to.number(to.has("OR"));
  Slot low = to.apply(non_affine, test, a.low, b.low, relation, other, either);
  const Slot high = to.apply(non_affine, test, a.high, b.high, relation, other, either);
  if (to_register) {
    const auto spread = [](u32 p, u32 q, Fixed truth) { return (p | q << 16) * truth.value; };
    low = to.apply(non_affine, spread, low, high, to.number(to.has("BF") ? to_half(1, bf16) : 0xffff));
  } else if (to.has("H_AND")) {
    low = to.select(low, high, to.number(0));
  }
  to.assign(results[0], low);
  if (results.size() > 1) to.assign(results[1], high);
}

}  // namespace roofcast::sass::rules
