#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>

namespace roofcast::description {

/// It has no defaults, so that a Linear's unused terms cost nothing to make.
struct Term {
  std::int32_t atom;  ///< It indexes Symbols.
  bool runtime;       ///< If set, the compiler does not know the factor.
  std::int64_t factor;
};

/// Holds a constant plus multiples of atoms, which is how a compiler sees an index.
class Linear {
 public:
  std::int64_t constant = 0;
  bool runtime = false;  ///< If set, the compiler does not know the constant.

  Linear() : Linear(0) {}
  explicit Linear(std::int64_t value, bool is_runtime = false) : constant(value), runtime(is_runtime) {}
  // Planning is mostly copying these, and most have few terms or none.
  Linear(const Linear& other) { *this = other; }
  Linear& operator=(const Linear& other) {
    if (this == &other) return *this;
    constant = other.constant;
    runtime = other.runtime;
    size_ = other.size_;
    std::copy_n(other.terms_.begin(), size_, terms_.begin());
    return *this;
  }
  static Linear of_atom(std::int32_t atom);

  /// They are in the order of their atoms, and no factor is 0.
  [[nodiscard]] std::span<const Term> terms() const { return {terms_.data(), size_}; }
  [[nodiscard]] bool is_constant() const { return size_ == 0; }
  /// Returns the atom, if that is all there is.
  [[nodiscard]] std::optional<std::int32_t> lone_atom() const;

  /// Adds a term whose atom comes after all the others. False if there is no room.
  bool append(const Term& term);

  /// Returns the terms that `keep` accepts, without the constant.
  template <class Predicate>
  [[nodiscard]] Linear part(Predicate keep) const {
    Linear result;
    for (const Term& term : terms()) {
      if (keep(term)) result.append(term);
    }
    return result;
  }

  [[nodiscard]] Linear times(std::int64_t factor, bool is_runtime = false) const;
  /// Gives nothing if the sum has too many terms.
  [[nodiscard]] std::optional<Linear> plus(const Linear& other, std::int64_t sign = 1) const;

  [[nodiscard]] bool same_terms(const Linear& other) const;
  bool operator==(const Linear& other) const { return constant == other.constant && same_terms(other); }

 private:
  std::uint32_t size_ = 0;
  std::array<Term, 14> terms_;
};

}  // namespace roofcast::description
