// A stretch of period p that holds a given place reaches as far from it, each way, as the sequence agrees with itself
// moved by p. The Z algorithm gives those lengths for all p at once (Main and Lorentz, 1984).
#include "roofcast/job/breakdown/repetition.hpp"

#include <algorithm>
#include <numeric>

namespace roofcast {
namespace {

/// For each place, this returns how far the symbols from there on agree with those from the start.
std::vector<std::uint32_t> agreements(std::span<const std::uint32_t> symbols) {
  std::vector<std::uint32_t> lengths(symbols.size() + 1);
  for (std::size_t at = 1, left = 0, right = 0; at < symbols.size(); ++at) {
    std::size_t length = at < right ? std::min<std::size_t>(right - at, lengths[at - left]) : 0;
    while (at + length < symbols.size() && symbols[length] == symbols[at + length]) ++length;
    if (at + length > right) left = at, right = at + length;
    lengths[at] = static_cast<std::uint32_t>(length);
  }
  return lengths;
}

}  // namespace

std::optional<Repetition> heaviest_repetition(std::span<const std::uint32_t> symbols, std::span<const double> weights,
                                              std::size_t fewest_repeats) {
  // A stretch that has a quarter of the weight holds one of these places before its last period.
  constexpr int places = 8;
  const std::size_t count = symbols.size();
  std::vector<double> sums(count + 1);
  std::partial_sum(weights.begin(), weights.end(), sums.begin() + 1);
  std::optional<Repetition> best;
  for (int place = 0; place < places; ++place) {
    const auto at = static_cast<std::size_t>(
        std::upper_bound(sums.begin() + 1, sums.end(), sums.back() * place / places) - sums.begin() - 1);
    if (at >= count) break;
    const std::vector<std::uint32_t> ahead = agreements(symbols.subspan(at));
    std::vector<std::uint32_t> mirrored(symbols.rend() - static_cast<std::ptrdiff_t>(at), symbols.rend());
    mirrored.insert(mirrored.end(), symbols.rbegin(), symbols.rend());
    const std::vector<std::uint32_t> behind = agreements(mirrored);
    for (std::size_t period = 1; at + period <= count; ++period) {
      const std::size_t begin = at - std::min<std::size_t>(at, behind[count - period]);
      const std::size_t end = at + period + ahead[period], repeats = (end - begin) / period;
      const double weight = sums[end] - sums[begin];
      if (repeats >= fewest_repeats && (!best || weight > best->weight))
        best = {end - repeats * period, period, weight};
    }
  }
  return best;
}

std::vector<std::size_t> occurrences(std::span<const std::uint32_t> pattern, std::span<const std::uint32_t> symbols) {
  std::vector<std::uint32_t> both(pattern.begin(), pattern.end());
  both.insert(both.end(), symbols.begin(), symbols.end());
  const std::vector<std::uint32_t> lengths = agreements(both);
  std::vector<std::size_t> starts;
  for (std::size_t at = 0; at < symbols.size();) {
    const bool found = lengths[pattern.size() + at] >= pattern.size();
    if (found) starts.push_back(at);
    at += found ? pattern.size() : 1;
  }
  return starts;
}

}  // namespace roofcast
