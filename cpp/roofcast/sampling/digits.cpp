#include "roofcast/sampling/digits.hpp"

#include <algorithm>
#include <utility>

#include "roofcast/base/geometry.hpp"
#include "roofcast/sampling/hashing.hpp"

namespace roofcast::sampling {
namespace {

constexpr int checking_draws = 3;

/// Finds over how many positions, `unit` apart, all addresses move evenly. It gallops, and then bisects.
std::int64_t even_run(const std::vector<Displacement>& addresses, std::int64_t unit, std::int64_t limit) {
  const auto fits = [&](std::int64_t count) {
    return std::all_of(addresses.begin(), addresses.end(), [&](const Displacement& moved) {
      const auto one = moved(unit), all = moved(count * unit);
      return !one || !all || static_cast<double>(*all) == static_cast<double>(count) * static_cast<double>(*one);
    });
  };
  if (limit > 2 && !fits(2)) return 2;
  if (fits(limit - 1) && fits(limit / 2)) return limit;
  std::int64_t good = 1, bad = 2;
  for (; bad < limit - 1 && fits(bad); bad *= 2) good = bad;
  bad = std::min(bad, limit - 1);
  for (std::int64_t next = bad - 1; next > good; next = (good + bad) / 2) (fits(next) ? good : bad) = next;
  return good + 1;
}

}  // namespace

std::vector<std::int64_t> find_radices(std::int64_t length, const std::vector<Displacement>& addresses,
                                       const std::function<bool()>& may_go_on) {
  std::vector<std::int64_t> radices;
  for (std::int64_t unit = 1; unit < length; unit *= radices.back()) {
    if (!may_go_on()) return {};
    radices.push_back(even_run(addresses, unit, ceil_div(length, unit)));
  }
  return radices;
}

std::vector<Step> digit_steps(std::int64_t length, const std::vector<std::int64_t>& radices,
                              const Displacement& address, std::vector<std::int64_t> known) {
  if (radices.empty()) return {};
  std::vector<Step> steps;
  std::int64_t unit = 1;
  for (const std::int64_t radix : radices) {
    steps.push_back({radix, address(unit).value_or(0)});
    unit *= radix;
  }
  // A last, shorter group may be numbered in its own way.
  const std::int64_t checked = unit == length ? length : unit / radices.back() * (radices.back() - 1);
  for (int draw = 0; draw < checking_draws && radices.size() > 2; ++draw)
    known.push_back(static_cast<std::int64_t>(chance(length, draw) * static_cast<double>(checked)));
  for (const std::int64_t position : known) {
    double expected = 0;
    std::int64_t rest = position;
    for (const Step& step : steps) {
      expected += static_cast<double>(std::exchange(rest, rest / step.count) % step.count) *
                  static_cast<double>(step.stride_bytes);
    }
    const auto found = position < checked ? address(position) : std::nullopt;
    if (found && static_cast<double>(*found) != expected) return {};
  }
  return steps;
}

}  // namespace roofcast::sampling
