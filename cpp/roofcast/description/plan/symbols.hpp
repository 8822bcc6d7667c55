#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "roofcast/base/geometry.hpp"
#include "roofcast/description/plan/linear.hpp"
#include "roofcast/description/plan/range.hpp"
#include "roofcast/description/read/program.hpp"

namespace roofcast::description {

/// Says what a value changes with. Bit d stands for the counter of the enclosing loop at depth d.
using Dependence = std::uint32_t;
inline constexpr Dependence on_loops = (1U << max_loop_depth) - 1;
inline constexpr Dependence on_thread = 1U << max_loop_depth;
constexpr Dependence on_block_axis(int axis) { return on_thread << (1 + axis); }
inline constexpr Dependence on_block = on_block_axis(0) | on_block_axis(1) | on_block_axis(2);
inline constexpr Dependence on_chance = on_block_axis(3);  ///< The value passes through hash().

/// An atom is a thread or block index, a loop's count of iterations so far, a real constant, or an operation that is
/// not linear.
struct Atom {
  Op op = Op::variable;
  Dependence depends = 0;
  bool real = false;
  int size = 1;  ///< An evaluation visits so many atoms.
  Range range;
  std::size_t offset = 0;
  Number value;
  Linear first, second, third;

  [[nodiscard]] bool is_operation() const { return op != Op::variable && op != Op::constant; }
  [[nodiscard]] bool is_counter() const { return op == Op::variable && (depends & on_loops) != 0; }
};

/// Does the algebra of indices. Equal operations share one atom. Atoms 0 to 5 are threadIdx and blockIdx.
class Symbols {
 public:
  Symbols(Dim3 block, Dim3 grid);

  [[nodiscard]] const Atom& operator[](std::int32_t atom) const { return atoms_[atom]; }
  [[nodiscard]] std::size_t size() const { return atoms_.size(); }
  void forget_from(std::size_t size) { atoms_.resize(size); }

  Linear number(Number value, bool runtime = false);
  Linear counter(int depth, double most_trips);
  /// Gives nothing if the result is too complex to follow.
  std::optional<Linear> combine(Op op, std::size_t offset, const Linear& first, const Linear& second = {},
                                const Linear& third = {});

  [[nodiscard]] std::optional<Number> constant_of(const Linear& form) const;
  [[nodiscard]] bool is_real(const Linear& form) const {
    return !form.is_constant() && atoms_[form.terms().front().atom].real;
  }
  [[nodiscard]] Dependence depends(const Linear& form) const;
  [[nodiscard]] Range range(const Linear& form) const;

 private:
  std::optional<Linear> simplified(Op op, std::size_t offset, const Linear& first, const Linear& second);
  std::optional<Linear> divided(Op op, std::size_t offset, const Linear& form, const Linear& divisor);
  std::optional<Linear> operation(Op op, std::size_t offset, const Linear& first, const Linear& second = {},
                                  const Linear& third = {});

  std::vector<Atom> atoms_;
};

}  // namespace roofcast::description
