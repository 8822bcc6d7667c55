#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "roofcast/sass/arguments/bound_launch.hpp"

namespace roofcast::sass {

struct ScalarType {
  enum class Kind : std::uint8_t { signed_integer, unsigned_integer, any_integer, boolean, real };
  std::string_view name;
  Element element;
  int bytes;
  Kind kind;

  [[nodiscard]] bool is_real() const { return kind == Kind::real; }
};

/// Reads a name such as "f32", and throws for an unknown one.
ScalarType scalar_type(std::string_view name);
bool is_scalar_type(std::string_view name);

/// Reads a type of C++ or PTX. Pointers, structures and untyped bits give nothing.
std::optional<ScalarType> declared_scalar_type(std::string_view declared);

/// Returns an integer of this size that may be signed or not.
std::optional<ScalarType> untyped_integer(int bytes);

/// Reads a finite number in C's decimal or 0x spelling, or true and false as 1 and 0. Other text gives nothing.
std::optional<double> parse_real(std::string_view text);

/// Tells whether a number is written without a point or an exponent.
bool is_spelt_as_integer(std::string_view text);

/// Returns the bytes of the number as this type. Throws if it is no number or does not fit.
std::string encode_scalar(std::string_view text, const ScalarType& type);

std::string little_endian(std::uint64_t value, int bytes);

}  // namespace roofcast::sass
