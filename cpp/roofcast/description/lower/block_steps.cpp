#include <array>
#include <cmath>

#include "roofcast/description/lower/addresses.hpp"
#include "roofcast/sampling/digits.hpp"
#include "roofcast/sampling/hashing.hpp"

namespace roofcast::description {
namespace {

/// Gives the steps of the part of an address that varies along one axis of the grid, or none if no digits fit.
std::vector<Step> steps_along(const Sampler& sampler, const Linear& moving, int axis, std::int64_t side) {
  if (moving.is_constant()) return {{side, 0}};
  if (moving.terms().size() == 1 && moving.terms().front().atom == block_index_slot + axis)
    return {{side, moving.terms().front().factor}};
  const std::int64_t origin = sampler.integer(moving, {});
  const sampling::Displacement moved = [&](std::int64_t position) -> std::optional<std::int64_t> {
    Point point;
    point.block[axis] = position;
    return expression::checked_sum(sampler.integer(moving, point), -origin);
  };
  const std::vector<std::int64_t> radices = sampling::find_radices(side, {moved}, [] { return true; });
  std::vector<Step> steps = sampling::digit_steps(side, radices, moved, {side / 3, side * 5 / 7});
  if (!steps.empty()) return steps;

  // A shuffle of the blocks, or a shift that wraps, spreads them over its whole range: as evenly, but for their order.
  std::int64_t least = 0, most = 0;
  constexpr int draws = 64;
  for (int draw = 0; draw <= draws; ++draw) {
    const auto position =
        static_cast<std::int64_t>((draw + sampling::chance(side, draw)) / draws * static_cast<double>(side));
    const std::int64_t bytes = *moved(std::min(position, side - 1));
    least = std::min(least, bytes);
    most = std::max(most, bytes);
  }
  const double stride = (static_cast<double>(most) - static_cast<double>(least)) / static_cast<double>(side - 1);
  const std::int64_t next = *moved(1);
  const bool like_neighbours = std::abs(std::abs(static_cast<double>(next)) - stride) < stride / 4;
  const std::int64_t unit = stride >= 4 * line_bytes ? line_bytes : 1;
  return {{side, like_neighbours ? next : std::llround(stride / static_cast<double>(unit)) * unit}};
}

}  // namespace

std::vector<Step> block_steps(const Sampler& sampler, const Linear& address, Dim3 grid) {
  const Symbols& symbols = sampler.symbols();
  std::vector<Step> steps;
  if ((symbols.depends(address) & on_block) == 0) return steps;
  const std::array sides{grid.x, grid.y, grid.z};
  for (int axis = 0; axis < 3; ++axis) {
    if (sides[axis] == 1) continue;
    const Linear moving =
        address.part([&](const Term& term) { return (symbols[term.atom].depends & on_block_axis(axis)) != 0; });
    for (const Step& step : steps_along(sampler, moving, axis, sides[axis])) steps.push_back(step);
  }
  return steps;
}

}  // namespace roofcast::description
