#pragma once

#include <cstdint>
#include <string>

namespace roofcast {

/// A number is a 64-bit integer or a finite real. As in C, two integers give an integer, so that 7 / 2 is 3.
class Number {
 public:
  constexpr Number() = default;
  static constexpr Number integer(std::int64_t value) { return {value, static_cast<double>(value), false}; }
  /// Throws if the value is not finite.
  static Number real(double value);
  /// Returns an integer if the value is whole, and otherwise a real. Throws if it is not finite.
  static Number nearest_kind(double value);

  [[nodiscard]] constexpr bool is_real() const { return is_real_; }
  [[nodiscard]] constexpr bool is_true() const { return real_ != 0; }
  [[nodiscard]] constexpr double as_real() const { return real_; }
  /// Throws for a real that is not whole.
  [[nodiscard]] std::int64_t as_integer() const { return is_real_ ? whole_real() : integer_; }
  [[nodiscard]] std::string text() const;

  bool operator==(const Number&) const = default;

 private:
  constexpr Number(std::int64_t integer, double real, bool is_real)
      : integer_(integer), real_(real), is_real_(is_real) {}
  [[nodiscard]] std::int64_t whole_real() const;

  std::int64_t integer_ = 0;
  double real_ = 0;
  bool is_real_ = false;
};

}  // namespace roofcast
