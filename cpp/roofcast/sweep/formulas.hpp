#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "roofcast/expression/expression.hpp"
#include "roofcast/sweep/sweep.hpp"

namespace roofcast {

/// Holds a launch with formulas in it. Its arguments may hold them too, as in "f32[n * n]" and "i32:n / 4".
class LaunchTemplate {
 public:
  LaunchTemplate(Launch launch, const LaunchFormulas& formulas, const std::vector<std::string>& names);

  /// `values` are those of the names.
  [[nodiscard]] Launch filled(std::span<const Number> values) const;
  [[nodiscard]] bool reads(int name) const;

 private:
  using Piece = std::variant<std::string, Expression>;

  Launch launch_;
  std::vector<Expression> grid_;
  std::vector<Expression> block_;
  std::vector<Expression> dynamic_shared_;  ///< There is at most one.
  std::vector<std::vector<Piece>> arguments_;
};

/// Splits "n / 32, min(m, 4)" at the commas outside parentheses.
std::vector<std::string> split_sides(std::string_view text);

}  // namespace roofcast
