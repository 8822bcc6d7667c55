#include "roofcast/traffic/frames.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace roofcast {
namespace {

constexpr int most_accesses = 1 << 13;  // Each of the two passes makes so many.

/// Counts how many different words were accessed since a word's last use, with a Fenwick tree over the times of last
/// uses.
class RecencyStack {
 public:
  explicit RecencyStack(std::int64_t words) : last_use_(words), tree_(2 * most_accesses + 1) {}

  /// The count includes the word itself. A word that is new counts as the oldest.
  int access(std::int64_t word) {
    int& last = last_use_[word];
    const int depth = last == 0 ? static_cast<int>(last_use_.size()) : used_until(now_) - used_until(last) + 1;
    if (last > 0) add(last, -1);
    add(last = ++now_, 1);
    return depth;
  }

 private:
  void add(int time, int change) {
    for (; time < std::ssize(tree_); time += time & -time) tree_[time] += change;
  }
  [[nodiscard]] int used_until(int time) const {
    int words = 0;
    for (; time > 0; time -= time & -time) words += tree_[time];
    return words;
  }

  std::vector<int> last_use_;
  std::vector<int> tree_;
  int now_ = 0;
};

class FrameWalk {
 public:
  FrameWalk(const BlockTraffic& traffic, std::int64_t words, const Caches& caches)
      : traffic_(traffic),
        block_(*traffic.block),
        caches_(caches),
        words_(words),
        stack_(words),
        sums_(block_.accesses.size()),
        rates_by_depth_(words + 1) {
    for (int index = 0; index < std::ssize(block_.operations); ++index) {
      if (is_followed(block_.operations[index])) followed_.push_back(index);
    }
  }

  /// The first pass is that of the block before, whose frames this one takes over.
  std::vector<std::optional<HitRates>> run() {
    for (const double weight : {0.0, 1.0}) {
      accesses_left_ = most_accesses;
      sequence(0, static_cast<int>(block_.operations.size()), 0, weight);
    }
    std::vector<std::optional<HitRates>> rates(sums_.size());
    for (std::size_t access = 0; access < sums_.size(); ++access) {
      const Sum& sum = sums_[access];
      if (sum.weight > 0) rates[access] = HitRates{sum.hits.l1 / sum.weight, sum.hits.l2 / sum.weight};
    }
    return rates;
  }

 private:
  struct Sum {
    HitRates hits;
    double weight = 0;
  };

  [[nodiscard]] bool is_followed(const Operation& operation) const {
    if (operation.access < 0) return false;
    const Access& access = block_.accesses[operation.access];
    const AccessCost& cost = traffic_.costs[operation.access];
    // Within a loop, an index that no stride describes is given as standing still.
    const auto& strides = access.loop_strides_bytes;
    const bool known = operation.spill || strides.empty() || strides.back() != 0;
    return access.space == Space::local && known && access.scatter_bytes == 0 && cost.lines < 2 * cost.ideal_wavefronts;
  }

  [[nodiscard]] std::span<const int> followed_in(int begin, int end) const {
    return {std::lower_bound(followed_.begin(), followed_.end(), begin),
            std::lower_bound(followed_.begin(), followed_.end(), end)};
  }

  void sequence(int begin, int end, std::size_t next_loop, double weight) {
    for (; next_loop < block_.loops.size() && block_.loops[next_loop].begin < end; ++next_loop) {
      const Loop& inner = block_.loops[next_loop];
      if (inner.begin < begin) continue;
      for (const int index : followed_in(begin, inner.begin)) execute(block_.operations[index], weight);
      loop(next_loop, weight);
      begin = inner.end;
    }
    for (const int index : followed_in(begin, end)) execute(block_.operations[index], weight);
  }

  /// If a loop moves no address, its second iteration stands for all later ones.
  void loop(std::size_t index, double weight) {
    const Loop& loop = block_.loops[index];
    const auto inside = followed_in(loop.begin, loop.end);
    if (inside.empty()) return;
    const std::size_t level = counters_.size();
    const bool moves = std::any_of(inside.begin(), inside.end(), [&](int operation) {
      const auto& strides = block_.accesses[block_.operations[operation].access].loop_strides_bytes;
      return level < strides.size() && strides[level] != 0;
    });
    const double runs = std::clamp<double>(std::round(loop.trips), 1, moves ? most_accesses : 2);
    counters_.push_back(0);
    for (; static_cast<double>(counters_[level]) < runs && accesses_left_ > 0; ++counters_[level])
      sequence(loop.begin, loop.end, index + 1,
               counters_[level] == 0 ? weight : weight * (loop.trips - 1) / (runs - 1));
    counters_.pop_back();
  }

  void execute(const Operation& operation, double weight) {
    const Access& access = block_.accesses[operation.access];
    const Pattern& pattern = block_.patterns[access.first.pattern];
    const auto lane = std::find_if(pattern.begin(), pattern.end(), [](auto offset) { return offset != inactive_lane; });
    std::int64_t first = (access.first.base_bytes + *lane) / bank_bytes;
    for (std::size_t level = 0; level < std::min(counters_.size(), access.loop_strides_bytes.size()); ++level)
      first += counters_[level] * access.loop_strides_bytes[level] / bank_bytes;
    // A run takes its words one after another.
    const auto count = std::llround(std::ceil(operation.count)) * ceil_div(access.width_bytes, bank_bytes);
    Sum& sum = sums_[operation.access];
    for (std::int64_t word = first; word < first + count && accesses_left_ > 0; ++word, --accesses_left_) {
      const HitRates rates = rates_at(stack_.access((word % words_ + words_) % words_));
      sum = {{sum.hits.l1 + weight * rates.l1, sum.hits.l2 + weight * rates.l2}, sum.weight + weight};
    }
  }

  /// All resident threads access as much meanwhile.
  HitRates rates_at(int depth) {
    std::optional<HitRates>& rates = rates_by_depth_[depth];
    const double block_bytes = depth * caches_.block_warps * line_bytes;
    if (!rates) {
      rates = {caches_.l1_hit_rate(block_bytes * caches_.sm_blocks),
               caches_.l2_hit_rate(block_bytes * caches_.wave_blocks * caches_.l2_copies(1))};
    }
    return *rates;
  }

  const BlockTraffic& traffic_;
  const BlockClass& block_;
  const Caches& caches_;
  std::int64_t words_;
  RecencyStack stack_;
  std::vector<Sum> sums_;
  std::vector<std::optional<HitRates>> rates_by_depth_;
  std::vector<int> followed_;           // These index the operations.
  std::vector<std::int64_t> counters_;  // Each open loop has one.
  int accesses_left_ = 0;
};

}  // namespace

std::vector<std::optional<HitRates>> frame_hit_rates(const BlockTraffic& traffic, std::int64_t frame_bytes,
                                                     const Caches& caches) {
  const std::int64_t words = ceil_div(frame_bytes, bank_bytes);
  if (words <= 0 || words > most_accesses) return std::vector<std::optional<HitRates>>(traffic.costs.size());
  return FrameWalk(traffic, words, caches).run();
}

}  // namespace roofcast
