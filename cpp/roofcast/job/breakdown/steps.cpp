// The step that repeats is found in the sequence of a program's calls and waits.
#include <algorithm>
#include <numeric>

#include "roofcast/base/hash.hpp"
#include "roofcast/job/breakdown/repetition.hpp"
#include "roofcast/job/breakdown/timed_job.hpp"

namespace roofcast {
namespace {

constexpr double least_step_weight = 0.3;  ///< All steps together hold this share of the program.
constexpr double steady_factor = 1.5;      ///< The card's times for the middle half of the steps lie within it.

/// The middle of an even number is the lower one, since an odd step is nearly always a slow one.
double quantile(std::vector<double> values, double share) {
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

/// Shapes change from step to step where a model decodes, or its batches differ in length.
enum class Shapes : bool { same, any };

class StepFinder {
 public:
  explicit StepFinder(const TimedJob& job) : job_(job), has_modules_(job.has_ranges(RangeKind::module)) {
    // A marked range is left out, since its name may hold the step's number.
    for (const Range& range : job.ranges) {
      const std::uint64_t outer = range_keys_[range.parent + 1];
      range_keys_.push_back(range.kind == RangeKind::marked ? outer : hash_bytes(range.name, outer));
    }
    for (std::size_t i = 0; i < job.order.size(); ++i) {
      const Turn& turn = job.order[i];
      if (turn.times == 0 || (turn.step == Turn::none && !is_host_wait(turn))) continue;
      const bool waits_again =
          turn.step == Turn::none && !turns_.empty() && job.order[turns_.back()].step == Turn::none;
      (waits_again ? turns_.back() : turns_.emplace_back()) = i;
    }
    weigh();
  }

  /// Returns the steps, and their share of the program.
  [[nodiscard]] std::pair<std::vector<TurnSpan>, double> find(Shapes shapes) const {
    std::vector<std::uint32_t> symbols(turns_.size());
    std::ranges::transform(turns_, symbols.begin(), [&](std::size_t turn) { return symbol_of(turn, shapes); });
    const std::span<const std::uint32_t> pattern = pattern_in(symbols);
    if (pattern.empty()) return {};
    std::vector<TurnSpan> steps;
    std::vector<double> card_seconds;
    double weight = 0;
    for (const std::size_t start : occurrences(pattern, symbols)) {
      steps.push_back({start == 0 ? turns_[0] : turns_[start - 1] + 1, turns_[start + pattern.size() - 1] + 1});
      card_seconds.push_back(0);
      for (std::size_t i = start; i < start + pattern.size(); ++i)
        weight += weights_[i], card_seconds.back() += seconds_of(turns_[i]);
    }
    if (weight < least_step_weight || quantile(card_seconds, 0.75) > steady_factor * quantile(card_seconds, 0.25))
      return {};
    return {std::move(steps), weight};
  }

 private:
  [[nodiscard]] double seconds_of(std::size_t turn) const {
    const TimedWork* work = job_.work_of(job_.order[turn]);
    return work == nullptr ? 0 : work->demand.seconds;
  }

  /// Half of the weight goes by number and half by time. Copies of a model's weights must not outweigh its steps.
  void weigh() {
    for (const std::size_t turn : turns_) {
      const TimedWork* work = job_.work_of(job_.order[turn]);
      weights_.push_back(work == nullptr || work->is_copy() ? 0 : work->demand.seconds);
    }
    const double sum = std::accumulate(weights_.begin(), weights_.end(), 0.0);
    const double each = 1 / static_cast<double>(turns_.size());
    for (double& weight : weights_) weight = sum > 0 ? (weight / sum + each) / 2 : each;
  }

  [[nodiscard]] std::uint32_t symbol_of(std::size_t turn, Shapes shapes) const {
    const TimedWork* work = job_.work_of(job_.order[turn]);
    if (work == nullptr) return 0;
    const auto* call = std::get_if<CallStep>(&work->step);
    const std::int64_t what = call != nullptr && shapes == Shapes::any ? -1 : work->part;
    const std::int64_t blocks = work->scenario && shapes == Shapes::same ? work->scenario->workload.grid.count() : 0;
    return static_cast<std::uint32_t>(hash_integers(what, blocks, range_keys_[job_.range_of(turn) + 1]));
  }

  /// Modules tell a network's layers apart. So with them two repeats are enough, and what repeats within a repeat, as
  /// batches do within an epoch, is no layer but the step.
  [[nodiscard]] std::span<const std::uint32_t> pattern_in(std::span<const std::uint32_t> symbols) const {
    constexpr double least_inner_share = 0.6;
    std::span<const double> weights = weights_;
    std::span<const std::uint32_t> pattern;
    while (pattern.empty() || has_modules_) {
      const auto found = heaviest_repetition(symbols, weights, has_modules_ && pattern.empty() ? 2 : 3);
      const double least_weight = pattern.empty() ? 0 : least_inner_share * std::reduce(weights.begin(), weights.end());
      if (!found || found->weight < least_weight) break;
      pattern = symbols = symbols.subspan(found->begin, found->period);
      weights = weights.subspan(found->begin, found->period);
    }
    return pattern;
  }

  const TimedJob& job_;
  bool has_modules_;
  std::vector<std::uint64_t> range_keys_{0};  ///< The first is that of no range.
  std::vector<std::size_t> turns_;            ///< These are the calls and waits that count.
  std::vector<double> weights_;
};

}  // namespace

std::vector<TurnSpan> find_steps(const TimedJob& job) {
  constexpr double nearly_all = 0.8;
  const StepFinder finder(job);
  auto [steps, weight] = finder.find(Shapes::same);
  if (weight >= nearly_all) return steps;
  auto [looser_steps, looser_weight] = finder.find(Shapes::any);
  return weight >= nearly_all * looser_weight ? steps : looser_steps;
}

RepeatingStep time_steps(std::span<const TurnSpan> steps, std::span<const Turn> order, const TurnTimes& times) {
  constexpr double warming_factor = 1.25;
  struct Reading {
    double elapsed_seconds = 0, card_seconds = 0, host_seconds = 0;
    std::int64_t calls = 0, waits = 0;
  } now;
  double skipped_seconds = 0, card_reached_seconds = 0;
  std::size_t turn = 0;
  bool is_waiting = false;
  const auto read_at = [&](std::size_t end) {
    for (; turn < end; ++turn) {
      const timing::TurnTime& time = times[turn];
      const bool works = order[turn].step != Turn::none;
      if (order[turn].times == 0) {
        skipped_seconds += host_seconds_of(times, turn);
        continue;
      }
      now.elapsed_seconds =
          std::max(now.elapsed_seconds, (works ? time.end_seconds : time.host_seconds) - skipped_seconds);
      now.host_seconds += host_seconds_of(times, turn) - (time.host_seconds - time.issued_seconds);
      if (is_host_wait(order[turn]) && !std::exchange(is_waiting, true)) ++now.waits;
      if (!works) continue;
      now.card_seconds += std::max(0.0, time.end_seconds - std::max(time.work.start_seconds, card_reached_seconds));
      card_reached_seconds = std::max(card_reached_seconds, time.end_seconds);
      ++now.calls, is_waiting = false;
    }
    return now;
  };

  RepeatingStep step{.repeats = std::ssize(steps)};
  std::vector<double> starts, elapsed, card, host;
  for (const TurnSpan& span : steps) {
    const Reading before = read_at(span.begin), after = read_at(span.end);
    starts.push_back(before.elapsed_seconds);
    elapsed.push_back(after.elapsed_seconds - before.elapsed_seconds);
    card.push_back(after.card_seconds - before.card_seconds);
    host.push_back(after.host_seconds - before.host_seconds);
    step.calls = after.calls - before.calls, step.waits = after.waits - before.waits;
  }
  step.seconds = quantile(card, 0.5), step.host_seconds = quantile(host, 0.5);
  step.elapsed_seconds = quantile(elapsed, 0.5);
  const auto steady =
      std::ranges::find_if(elapsed, [&](double seconds) { return seconds <= warming_factor * step.elapsed_seconds; });
  step.set_up_seconds = starts[steady - elapsed.begin()];
  return step;
}

}  // namespace roofcast
