#include "libraries/numbers.hpp"

#include <cmath>
#include <cstring>

#include "runtime.hpp"

namespace roofcast::runtime {
namespace {

using library::Number;

template <class Value>
Value stored_at(Data place, size_t index = 0) {
  Value value;
  std::memcpy(&value, static_cast<const char*>(place) + index * sizeof value, sizeof value);
  return value;
}

double half_value(std::uint16_t bits) {
  const int exponent = bits >> 10 & 0x1f, fraction = bits & 0x3ff;
  const double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 0x400, exponent - 25);
  return (bits & 0x8000) != 0 ? -size : size;
}

}  // namespace

Number number_of(int type) {
  constexpr std::array types{real_f16, real_bf16, real_f32,  real_f64,    real_i8,     real_i32,
                             real_i64, real_e4m3, real_e5m2, complex_f16, complex_f32, complex_f64};
  static_assert(types.size() == static_cast<size_t>(Number::other));
  return static_cast<Number>(std::ranges::find(types, type) - types.begin());
}

std::optional<library::DataType> timed_type(Number type) {
  using enum library::DataType;
  constexpr std::array<std::optional<library::DataType>, 13> types{f16, bf16, f32, f64, i8,  {}, {},
                                                                   f8,  f8,   {},  c32, c64, {}};
  return types[static_cast<size_t>(type)];
}

library::Array scalar_at(Data scalar, int type, bool on_device) {
  if (scalar == nullptr) return library::constant(0);
  if (on_device) return {address_of(scalar), number_of(type)};
  if (type == real_f16) return library::constant(half_value(stored_at<std::uint16_t>(scalar)));
  if (type == real_i32) return library::constant(stored_at<std::int32_t>(scalar));
  const auto part = [&](size_t index) {
    return type == real_f64 || type == complex_f64 ? stored_at<double>(scalar, index) : stored_at<float>(scalar, index);
  };
  return library::constant(part(0), type == complex_f32 || type == complex_f64 ? part(1) : 0);
}

bool put_version_part(int part, int* value, const std::array<int, 3>& version) {
  if (value == nullptr || part < 0 || part >= std::ssize(version)) return false;
  *value = version[part];
  return true;
}

}  // namespace roofcast::runtime
