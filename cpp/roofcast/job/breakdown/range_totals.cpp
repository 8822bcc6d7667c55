#include <algorithm>
#include <cctype>
#include <map>

#include "roofcast/job/breakdown/timed_job.hpp"

namespace roofcast {
namespace {

/// This is a group's name and type.
using GroupKey = std::pair<std::string, std::string>;

/// Returns the name with a star for the number at this place, from 0, or nothing if it has none there. A number that
/// follows a letter, as in "conv2", is part of a word.
std::optional<std::string> with_star(std::string name, int place) {
  const auto is_digit = [&](std::size_t at) { return at < name.size() && name[at] >= '0' && name[at] <= '9'; };
  for (std::size_t at = 0; at < name.size(); ++at) {
    const bool starts_word = at == 0 || std::isalnum(static_cast<unsigned char>(name[at - 1])) == 0;
    if (!starts_word || !(is_digit(at) || name[at] == '*') || place-- > 0) continue;
    std::size_t end = at;
    while (is_digit(end)) ++end;
    if (end == at) return std::nullopt;
    return name.replace(at, end - at, "*");
  }
  return std::nullopt;
}

/// Sums up one way to group the ranges.
class Grouping {
 public:
  /// `own` has what lies in each range and in none within it. `counts` tells which ranges are groups.
  template <class Counts>
  Grouping(const TimedJob& job, const std::vector<GroupTotal>& own, const Counts& counts) : job_(job), own_(own) {
    for (std::int32_t i = 0; i < std::ssize(job.ranges); ++i) {
      const Range& range = job.ranges[i];
      keys_.push_back(counts(i) ? std::optional(GroupKey{range.name, range.type}) : std::nullopt);
    }
  }

  /// Numbered groups become one if they are alike, as a network's blocks are, or too many to read.
  Grouping& merge_numbered() {
    constexpr int most_numbers = 3;
    constexpr std::size_t fewest_merged = 3, most_apart = 64;
    constexpr double alike_factor = 1.5;
    for (int place = 0; place < most_numbers; ++place) {
      std::map<GroupKey, std::vector<double>> families;
      for (const auto& [key, group] : sums()) {
        if (const auto name = with_star(key.first, place)) families[{*name, key.second}].push_back(group.seconds);
      }
      std::erase_if(families, [&](const auto& family) {
        const auto [least, most] = std::ranges::minmax(family.second);
        return family.second.size() < fewest_merged ||
               (most > alike_factor * least && family.second.size() <= most_apart);
      });
      for (std::optional<GroupKey>& key : keys_) {
        const auto name = key ? with_star(key->first, place) : std::nullopt;
        if (key && name && families.contains({*name, key->second})) key->first = *name;
      }
    }
    return *this;
  }

  [[nodiscard]] std::vector<GroupTotal> totals() const {
    std::vector<GroupTotal> groups;
    for (auto& [key, group] : sums()) {
      std::tie(group.name, group.type) = key;
      groups.push_back(std::move(group));
    }
    std::ranges::stable_sort(groups, std::greater{}, &GroupTotal::seconds);
    return groups;
  }

 private:
  [[nodiscard]] std::map<GroupKey, GroupTotal> sums() const {
    std::map<GroupKey, GroupTotal> groups;
    std::vector<GroupTotal*> of_ranges;
    for (const std::optional<GroupKey>& key : keys_) of_ranges.push_back(key ? &groups[*key] : nullptr);
    std::vector<const GroupTotal*> reached;
    for (std::int32_t i = 0; i < std::ssize(own_); ++i) {
      if (of_ranges[i] != nullptr) of_ranges[i]->entries += own_[i].entries;
      reached.clear();
      for (std::int32_t outer = i; outer != Range::none; outer = job_.ranges[outer].parent) {
        GroupTotal* group = of_ranges[outer];
        // A range that lies within one of its own name counts once.
        if (group == nullptr || std::ranges::count(reached, group) > 0) continue;
        if (reached.empty()) group->own_seconds += own_[i].seconds;
        group->calls += own_[i].calls, group->seconds += own_[i].seconds, group->host_seconds += own_[i].host_seconds;
        reached.push_back(group);
      }
    }
    std::erase_if(groups, [](const auto& group) { return group.second.calls == 0 && group.second.host_seconds == 0; });
    return groups;
  }

  const TimedJob& job_;
  const std::vector<GroupTotal>& own_;
  std::vector<std::optional<GroupKey>> keys_;  ///< Each range has an entry.
};

std::vector<GroupTotal> own_totals(const TimedJob& job, const ProgramRanges& ranges, const TurnTimes& times) {
  std::vector<GroupTotal> own(job.ranges.size());
  for (std::size_t i = 0; i < job.order.size(); ++i) {
    const Turn& turn = job.order[i];
    if (turn.times == 0 || job.range_of(i) == Range::none) continue;
    GroupTotal& group = own[job.range_of(i)];
    group.host_seconds += host_seconds_of(times, i);
    if (const TimedWork* work = job.work_of(turn)) ++group.calls, group.seconds += work->demand.seconds;
  }
  for (auto [turn, range, begun] : ranges.changes) {
    if (turn >= std::ssize(job.order) || job.order[turn].times == 0) continue;
    for (; begun-- > 0; range = job.ranges[range].parent)
      own[range].entries += job.ranges[range].kind == RangeKind::marked ? 1 : 0;
  }
  return own;
}

/// Work counts for the operator that the program called: autograd's node, or the outermost of PyTorch's own.
std::vector<bool> called_operators(const std::vector<Range>& ranges) {
  std::vector<bool> called, hides;
  for (const Range& range : ranges) {
    const bool is_hidden = range.parent != Range::none && hides[range.parent];
    const bool is_operator = range.kind == RangeKind::backward || range.kind == RangeKind::operation;
    called.push_back(is_operator && !is_hidden);
    hides.push_back(is_hidden || range.kind == RangeKind::backward ||
                    (is_operator && range.name.find("::") != std::string::npos));
  }
  return called;
}

}  // namespace

void add_range_totals(Breakdown& breakdown, const TimedJob& job, const ProgramRanges& ranges, const TurnTimes& times) {
  const std::vector<GroupTotal> own = own_totals(job, ranges, times);
  const auto of_kind = [&](RangeKind kind) {
    return Grouping(job, own, [&](std::int32_t range) { return job.ranges[range].kind == kind; });
  };
  breakdown.ranges = of_kind(RangeKind::marked).merge_numbered().totals();
  breakdown.modules = of_kind(RangeKind::module).merge_numbered().totals();
  breakdown.lines = of_kind(RangeKind::line).totals();
  const std::vector<bool> called = called_operators(job.ranges);
  breakdown.operators = Grouping(job, own, [&](std::int32_t range) { return bool{called[range]}; }).totals();
}

}  // namespace roofcast
