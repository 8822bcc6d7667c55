#include "roofcast/sass/arguments/scalars.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <locale>
#include <sstream>

#include "roofcast/base/format.hpp"
#include "roofcast/base/text.hpp"

namespace roofcast::sass {
namespace {

using ScalarKind = ScalarType::Kind;

constexpr auto scalar_types = std::to_array<ScalarType>({
    {"i8", Element::i8, 1, ScalarKind::signed_integer},
    {"u8", Element::u8, 1, ScalarKind::unsigned_integer},
    {"i16", Element::i16, 2, ScalarKind::signed_integer},
    {"u16", Element::u16, 2, ScalarKind::unsigned_integer},
    {"i32", Element::i32, 4, ScalarKind::signed_integer},
    {"u32", Element::u32, 4, ScalarKind::unsigned_integer},
    {"i64", Element::i64, 8, ScalarKind::signed_integer},
    {"u64", Element::u64, 8, ScalarKind::unsigned_integer},
    {"bool", Element::u8, 1, ScalarKind::boolean},
    {"f8", Element::f8, 1, ScalarKind::real},
    {"f16", Element::f16, 2, ScalarKind::real},
    {"bf16", Element::bf16, 2, ScalarKind::real},
    {"f32", Element::f32, 4, ScalarKind::real},
    {"f64", Element::f64, 8, ScalarKind::real},
});

// PTX declares signed and unsigned parameters alike, and whether a plain char is signed depends on the host.
constexpr auto declared_names = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"signed char", "i8"},
    {"unsigned char", "u8"},
    {"short", "i16"},
    {"unsigned short", "u16"},
    {"int", "i32"},
    {"unsigned int", "u32"},
    {"long", "i64"},
    {"unsigned long", "u64"},
    {"long long", "i64"},
    {"unsigned long long", "u64"},
    {"bool", "bool"},
    {"__half", "f16"},
    {"c10::Half", "f16"},
    {"_Float16", "f16"},
    {"__nv_bfloat16", "bf16"},
    {"c10::BFloat16", "bf16"},
    {"float", "f32"},
    {"double", "f64"},
    {".f16", "f16"},
    {".f32", "f32"},
    {".f64", "f64"},
});
constexpr auto declared_integers = std::to_array<std::pair<std::string_view, int>>({
    {"char", 1},
    {".u8", 1},
    {".s8", 1},
    {".u16", 2},
    {".s16", 2},
    {".u32", 4},
    {".s32", 4},
    {".u64", 8},
    {".s64", 8},
});

struct WholeNumber {
  bool negative = false;
  std::uint64_t magnitude = 0;
};

/// This is exact where a double would round.
std::optional<WholeNumber> parse_whole(std::string_view text) {
  if (text == "true" || text == "false") return WholeNumber{false, text == "true" ? 1U : 0U};
  WholeNumber number{text.starts_with('-')};
  if (number.negative || text.starts_with('+')) text.remove_prefix(1);
  const bool hexadecimal = text.starts_with("0x");
  const char* end = text.data() + text.size();
  const auto result =
      std::from_chars(text.data() + (hexadecimal ? 2 : 0), end, number.magnitude, hexadecimal ? 16 : 10);
  if (result.ec != std::errc{} || result.ptr != end) return std::nullopt;
  return number;
}

std::uint64_t integer_bits(std::string_view text, double value, const ScalarType& type) {
  auto whole = parse_whole(text);
  if (!whole && value != std::floor(value)) fail("{} is not a whole number, as {} needs", text, type.name);
  if (!whole && std::abs(value) < 0x1p63) whole = {value < 0, static_cast<std::uint64_t>(std::abs(value))};
  const std::uint64_t half_range = std::uint64_t{1} << (8 * type.bytes - 1);
  const bool has_sign = type.kind == ScalarKind::signed_integer || type.kind == ScalarKind::any_integer;
  std::uint64_t highest = type.kind == ScalarKind::signed_integer ? half_range - 1 : 2 * half_range - 1;
  if (type.kind == ScalarKind::boolean) highest = 1;
  const std::uint64_t lowest_magnitude = has_sign ? half_range : 0;
  if (!whole || whole->magnitude > (whole->negative ? lowest_magnitude : highest)) {
    fail("{} does not fit {}", text, type.name);
  }
  return whole->negative ? 0 - whole->magnitude : whole->magnitude;
}

/// Rounds to the nearest number of a binary format in the manner of IEEE 754. An overflow gives nothing.
std::optional<std::uint64_t> narrow_real_bits(double value, int exponent_bits, int fraction_bits) {
  const int bias = (1 << (exponent_bits - 1)) - 1;
  const int exponent = value == 0 ? 1 - bias : std::max(std::ilogb(value), 1 - bias);
  const auto significand =
      static_cast<std::uint64_t>(std::nearbyint(std::ldexp(std::abs(value), fraction_bits - exponent)));
  const std::uint64_t bits = (static_cast<std::uint64_t>(exponent + bias - 1) << fraction_bits) + significand;
  if ((bits >> fraction_bits) >= (1U << exponent_bits) - 1) return std::nullopt;
  return bits | (std::signbit(value) ? std::uint64_t{1} << (exponent_bits + fraction_bits) : 0);
}

std::optional<std::uint64_t> real_bits(double value, Element element) {
  switch (element) {
    case Element::f8:
      return narrow_real_bits(value, 4, 3);
    case Element::f16:
      return narrow_real_bits(value, 5, 10);
    case Element::bf16:
      return narrow_real_bits(value, 8, 7);
    case Element::f32:
      return narrow_real_bits(value, 8, 23);
    default:
      return std::bit_cast<std::uint64_t>(value);
  }
}

}  // namespace

bool is_scalar_type(std::string_view name) {
  return std::any_of(scalar_types.begin(), scalar_types.end(), [&](const auto& type) { return type.name == name; });
}

ScalarType scalar_type(std::string_view name) {
  for (const ScalarType& type : scalar_types) {
    if (type.name == name) return type;
  }
  std::vector<std::string> names;
  names.reserve(scalar_types.size());
  for (const ScalarType& type : scalar_types) names.emplace_back(type.name);
  fail("'{}' is no element type; the types are {}", name, joined(names));
}

std::optional<ScalarType> declared_scalar_type(std::string_view declared) {
  for (const auto& [spelling, name] : declared_names) {
    if (spelling == declared) return scalar_type(name);
  }
  for (const auto& [spelling, bytes] : declared_integers) {
    if (spelling == declared) return untyped_integer(bytes);
  }
  return std::nullopt;
}

std::optional<ScalarType> untyped_integer(int bytes) {
  for (ScalarType type : scalar_types) {
    if (type.bytes != bytes || type.kind != ScalarKind::signed_integer) continue;
    type.kind = ScalarKind::any_integer;
    return type;
  }
  return std::nullopt;
}

std::optional<double> parse_real(std::string_view text) {
  if (const auto whole = parse_whole(text)) return (whole->negative ? -1 : 1) * static_cast<double>(whole->magnitude);
  if (text.ends_with('f')) text.remove_suffix(1);
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  double value = 0;
  if (!(stream >> value) || !stream.eof() || !std::isfinite(value)) return std::nullopt;
  return value;
}

bool is_spelt_as_integer(std::string_view text) { return parse_whole(text).has_value(); }

std::string encode_scalar(std::string_view text, const ScalarType& type) {
  const auto value = parse_real(text);
  if (!value) fail("'{}' is not a finite number", text);
  if (!type.is_real()) return little_endian(integer_bits(text, *value, type), type.bytes);
  const auto bits = real_bits(*value, type.element);
  if (!bits) fail("{} does not fit {}", text, type.name);
  return little_endian(*bits, type.bytes);
}

std::string little_endian(std::uint64_t value, int bytes) {
  std::string result(bytes, '\0');
  for (int i = 0; i < bytes; ++i) result[i] = static_cast<char>(value >> (8 * i));
  return result;
}

}  // namespace roofcast::sass
