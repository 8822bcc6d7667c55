#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "roofcast/description/plan/symbols.hpp"

namespace roofcast::description {

/// A point is one block, in one iteration of each enclosing loop.
struct Point {
  std::array<std::int64_t, 3> block{};
  std::array<std::int64_t, max_loop_depth> counters{};
};

/// A column has a value for each thread of a block.
using Column = std::vector<std::int64_t>;

/// Gives numbers to symbolic values.
class Sampler {
 public:
  Sampler(const Symbols& symbols, Dim3 block) : symbols_(symbols), block_(block), columns_(symbols.size()) {}

  [[nodiscard]] Number number(const Linear& form, const Point& point, std::int64_t thread) const;
  [[nodiscard]] std::int64_t integer(const Linear& form, const Point& point, std::int64_t thread = 0) const {
    return number(form, point, thread).as_integer();
  }
  /// The form must be an integer.
  Column column(const Linear& form, const Point& point);
  /// The range is over all threads, and over all iterations of the loops in `free`.
  [[nodiscard]] Range range(const Linear& form, const Point& point, Dependence free = 0) const;

  [[nodiscard]] const Symbols& symbols() const { return symbols_; }
  [[nodiscard]] std::int64_t threads() const { return block_.count(); }

 private:
  [[nodiscard]] Number atom_number(std::int32_t id, const Point& point, std::int64_t thread) const;
  [[nodiscard]] Range atom_range(std::int32_t id, const Point& point, Dependence free) const;
  const Column& atom_column(std::int32_t id, const Point& point);
  [[nodiscard]] Column thread_indices(int axis) const;

  const Symbols& symbols_;
  Dim3 block_;
  /// Each atom has one. It stays valid between calls if it depends on the thread alone.
  std::vector<Column> columns_;
};

}  // namespace roofcast::description
