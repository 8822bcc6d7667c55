#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace roofcast {

/// The `period` symbols from `begin` on come again and again without a break.
struct Repetition {
  std::size_t begin = 0;
  std::size_t period = 0;
  double weight = 0;  ///< The whole stretch weighs this much.
};

/// Finds the heaviest stretch that repeats at least so often, with its shortest period. Its repeats are counted back
/// from its end, since a loop's first round is the one that differs. The time is linear in the length.
std::optional<Repetition> heaviest_repetition(std::span<const std::uint32_t> symbols, std::span<const double> weights,
                                              std::size_t fewest_repeats);

/// Returns where the pattern starts, from the left and without overlap.
std::vector<std::size_t> occurrences(std::span<const std::uint32_t> pattern, std::span<const std::uint32_t> symbols);

}  // namespace roofcast
