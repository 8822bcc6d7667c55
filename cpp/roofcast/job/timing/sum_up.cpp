#include <algorithm>
#include <filesystem>
#include <numeric>

#include "roofcast/base/format.hpp"
#include "roofcast/base/readable_names.hpp"
#include "roofcast/base/units.hpp"
#include "roofcast/job/breakdown/timed_job.hpp"
#include "roofcast/job/completion.hpp"
#include "roofcast/job/timing/clock.hpp"
#include "roofcast/job/timing/sentences.hpp"

namespace roofcast::timing {
namespace {

/// Counts some turns by their costs, in the order of their first turns, so that ties fall the same way in every run.
struct Tally {
  void add(const Cost& cost, std::int64_t times) {
    const auto [place, added] = places.try_emplace(&cost, counts.size());
    if (added) counts.emplace_back(&cost, 0);
    counts[place->second].second += times;
    calls += times;
    seconds += cost.seconds * static_cast<double>(times);
  }

  [[nodiscard]] const Cost& heaviest() const {
    const auto weight = [](const auto& count) { return count.first->seconds * static_cast<double>(count.second); };
    return *std::max_element(counts.begin(), counts.end(), [&](const auto& a, const auto& b) {
              return weight(a) < weight(b);
            })->first;
  }

  [[nodiscard]] double duration_seconds() const {
    double sum = 0;
    for (const auto& [cost, times] : counts) sum += cost->duration_seconds * static_cast<double>(times);
    return sum;
  }

  std::map<const Cost*, std::size_t> places;
  std::vector<std::pair<const Cost*, std::int64_t>> counts;
  std::int64_t calls = 0;
  double seconds = 0;
};

/// The part has no figures yet. A kernel's name is made readable once all are known.
PartTotal part_of(const JobStep& step, const Cost& cost, bool recorded) {
  PartTotal part{"library call", "library"};
  if (const auto* kernel = std::get_if<KernelStep>(&step.work)) {
    const std::string symbol = recorded ? kernel->load.name : cost.walk->scenario->workload.kernel;
    part = {"", "kernel", symbol};
  } else if (const auto* copy = std::get_if<CopyStep>(&step.work)) {
    const char* target = copy->direction == CopyDirection::to_device ? "device" : "host";
    const bool managed = copy->memory == HostMemory::unified || copy->memory == HostMemory::prefetched;
    const std::string what = !recorded ? format_bytes(copy->bytes) : managed ? "managed memory" : "copies";
    part = {.name = formatted("{} to the {}", what, target), .kind = "copy", .bytes = copy->bytes};
  } else if (const auto* inner = std::get_if<DeviceCopyStep>(&step.work)) {
    part = {.name = inner->fills ? "memsets" : "copies within the device", .kind = "copy", .bytes = inner->bytes};
  } else if (const auto* call = std::get_if<CallStep>(&step.work)) {
    part.name = library::name_of(call->call);
  }
  if (!step.name.empty()) part.name = step.name;
  return part;
}

std::vector<LaunchTotal> launches_of(const Tally& tally) {
  std::map<const Walk*, std::size_t> places;
  std::vector<Tally> walks;
  for (const auto& [cost, times] : tally.counts) {
    if (cost->walk == nullptr || !cost->walk->scenario) continue;
    const auto [place, added] = places.try_emplace(cost->walk, walks.size());
    if (added) walks.emplace_back();
    walks[place->second].add(*cost, times);
  }
  std::vector<LaunchTotal> launches;
  launches.reserve(walks.size());
  for (const Tally& walk : walks) {
    const Cost& cost = walk.heaviest();
    launches.push_back({walk.calls, walk.duration_seconds(), cost.walk->scenario, conditions_of(cost)});
  }
  std::stable_sort(launches.begin(), launches.end(),
                   [](const auto& a, const auto& b) { return a.seconds > b.seconds; });
  return launches;
}

/// A side sets the pace if it is at work for most of the time, and for longer than the other.
Pace pace_of(const JobTotal& total) {
  constexpr double pacing_share = 0.75;
  const double host_seconds = total.host.own_seconds + total.host.call_seconds;
  if (std::max(total.seconds, host_seconds) < pacing_share * total.elapsed_seconds) return Pace::both;
  return total.seconds >= host_seconds ? Pace::card : Pace::host;
}

class Summary {
 public:
  Summary(const Job& job, const Device& device)
      : job_(job), total_{std::filesystem::path(job.path).stem().string(), device.name, device.title} {
    total_.program = job.program;
    step_parts_.resize(job.steps.size(), {-1, 0});
    if (!job.program) steps_.resize(job.steps.size());
  }

  void add(const Turn& turn, const TimedTurn& timed, const TurnTime& time) {
    const double before_seconds = std::exchange(host_seconds_, time.host_seconds);
    if (turn.times > 0) add_host(turn, time, before_seconds);
    // The timeline leaves out what does not count. Only in a recording does the host's clock pass over that.
    if (turn.times == 0)
      skipped_seconds_ = job_.program ? skipped_seconds_ + time.host_seconds - before_seconds : time.end_seconds;
    if (timed.cost == nullptr) return;
    const auto [part, bytes] = part_for(turn.step, *timed.cost);
    if (turn.times == 0) return;
    tallies_[part].add(*timed.cost, turn.times);
    if (!job_.program) steps_[turn.step].add(*timed.cost, turn.times);
    const auto times = static_cast<double>(turn.times);
    parts_[part].bytes += bytes * times;

    if (total_.timeline.size() < max_timeline_entries) {
      total_.timeline.push_back({part, turn.stream, turn.times, time.work.start_seconds - skipped_seconds_,
                                 time.work.end_seconds - time.work.start_seconds});
    }
  }

  JobTotal finish(double busy_seconds, double elapsed_seconds, const Progress& progress) {
    total_.seconds = busy_seconds;
    total_.elapsed_seconds = job_.program ? std::max(elapsed_seconds, busy_seconds) : busy_seconds;
    total_.pace = pace_of(total_);
    name_kernels();
    add_steps(progress);
    for (std::size_t i = 0; i < parts_.size(); ++i) total_up(parts_[i], tallies_[i]);

    add_general_sentences(total_);
    sort_parts();
    return std::move(total_);
  }

  /// Once the total is finished, this returns each step's place among its parts, or -1.
  [[nodiscard]] std::vector<std::int32_t> parts_of_steps() const {
    std::vector<std::int32_t> parts;
    parts.reserve(step_parts_.size());
    for (const auto& [part, bytes] : step_parts_) parts.push_back(part < 0 ? part : places_[part]);
    return parts;
  }

 private:
  void add_host(const Turn& turn, const TurnTime& time, double start_seconds) {
    if (!job_.program) return;
    HostTotal& host = total_.host;
    const auto add_span = [&](HostSpan::Kind kind, double seconds, double& sum_seconds) {
      if (seconds > 0 && host.spans.size() < max_timeline_entries)
        host.spans.push_back({kind, start_seconds - skipped_seconds_, seconds});
      start_seconds += seconds, sum_seconds += seconds;
    };
    add_span(HostSpan::Kind::own, turn.host_time.own_seconds / job_.host_speed, host.own_seconds);
    add_span(HostSpan::Kind::calls, turn.host_time.call_seconds / job_.host_speed, host.call_seconds);
    add_span(HostSpan::Kind::waiting, time.host_seconds - time.issued_seconds, host.waiting_seconds);
  }

  std::pair<std::int32_t, double> part_for(std::int32_t step, const Cost& cost) {
    if (step_parts_[step].first >= 0) return step_parts_[step];
    PartTotal part = part_of(job_.steps[step], cost, job_.program.has_value());
    const double bytes = std::exchange(part.bytes, 0);
    const auto [place, added] = part_numbers_.try_emplace({part.name, part.kind + part.mangled}, parts_.size());
    if (added) parts_.push_back(std::move(part)), tallies_.emplace_back();
    return step_parts_[step] = {place->second, bytes};
  }

  void name_kernels() {
    std::vector<std::string> symbols;
    for (const PartTotal& part : parts_) {
      if (part.name.empty()) symbols.push_back(part.mangled);
    }
    const std::vector<std::string> names = readable_names(symbols);
    auto name = names.begin();
    for (PartTotal& part : parts_) {
      if (part.name.empty()) part.name = *name++;
    }
  }

  void add_steps(const Progress& progress) {
    const std::vector<Tally>& tallies = job_.program ? tallies_ : steps_;
    std::vector<std::pair<const Cost*, std::int32_t>> typical;
    std::map<std::string, int> uses_of_name;
    for (std::int32_t i = 0; i < std::ssize(tallies); ++i) {
      const Tally& tally = tallies[i];
      if (tally.calls == 0) continue;
      const std::int32_t part = job_.program ? i : step_parts_[i].first;
      StepTime step{parts_[part].name, parts_[part].kind, tally.calls, tally.seconds / static_cast<double>(tally.calls),
                    tally.heaviest().bottleneck};
      if (const int uses = ++uses_of_name[step.name]; uses > 1) step.name += formatted(" ({})", uses);
      total_.steps.push_back(std::move(step));
      typical.emplace_back(&tally.heaviest(), part);
    }
    const auto explain = [&](std::size_t index) {
      const Cost& cost = *typical[index].first;
      StepTime& step = total_.steps[index];
      if (cost.walk == nullptr || !cost.walk->scenario) return;
      step.prediction = predict(cost.walk->scenario->workload, cost.walk->scenario->device, conditions_of(cost));
      step.bottleneck = step.prediction->limits.front().title;
    };
    for_each_with_progress(typical.size(), explain, "explaining kernels", progress);
    std::vector<double> longest_seconds(parts_.size(), -1);
    for (std::size_t i = 0; i < typical.size(); ++i) {
      const std::int32_t part = typical[i].second;
      if (total_.steps[i].seconds() <= longest_seconds[part]) continue;
      longest_seconds[part] = total_.steps[i].seconds();
      parts_[part].bottleneck = total_.steps[i].bottleneck;
    }
  }

  void total_up(PartTotal& part, const Tally& tally) {
    part.calls = tally.calls;
    part.seconds = tally.duration_seconds();
    part.launches = launches_of(tally);
    total_.gap_seconds += tally.seconds - part.seconds;
    total_.overlap_seconds += tally.seconds;
    for (const auto& [cost, times] : tally.counts) sentences_.note(part, *cost);
  }

  /// Those that ran only outside the profiler's range go.
  void sort_parts() {
    constexpr double rounding_share = 1e-6;
    total_.overlap_seconds -= total_.seconds;
    if (total_.overlap_seconds < rounding_share * total_.seconds) total_.overlap_seconds = 0;
    std::vector<std::int32_t> order(parts_.size());
    places_.assign(parts_.size(), -1);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return parts_[a].seconds > parts_[b].seconds; });
    for (const std::int32_t part : order) {
      if (parts_[part].calls == 0) continue;
      places_[part] = static_cast<std::int32_t>(total_.parts.size());
      sentences_.add_to(total_, parts_[part].name);
      total_.parts.push_back(std::move(parts_[part]));
    }
    for (TimelineEntry& entry : total_.timeline) entry.part = places_[entry.part];
  }

  const Job& job_;
  JobTotal total_;
  std::vector<PartTotal> parts_;
  std::vector<Tally> tallies_;  ///< There is one for each part.
  std::vector<Tally> steps_;    ///< There is one for each step, unless the job is a recording.
  std::map<std::pair<std::string, std::string>, std::int32_t> part_numbers_;
  std::vector<std::pair<std::int32_t, double>> step_parts_;  ///< These are each step's part and copied bytes.

  std::vector<std::int32_t> places_;  ///< These are those of the parts once they are sorted.
  Sentences sentences_;
  double host_seconds_ = 0;
  double skipped_seconds_ = 0;
};

}  // namespace

JobTotal sum_up(const Job& job, const Device& device, std::span<const Turn> order, const JobClock& clock,
                const Progress& progress) {
  Summary summary(job, device);
  for (std::size_t i = 0; i < order.size(); ++i) summary.add(order[i], clock.turns()[i], clock.times()[i]);
  JobTotal total =
      summary.finish(busy_seconds(order, clock.demands(order)), elapsed_seconds(order, clock.times()), progress);
  break_down(total, job, device, order, clock, summary.parts_of_steps());
  judge_completion(total, job, device);
  return total;
}

}  // namespace roofcast::timing
