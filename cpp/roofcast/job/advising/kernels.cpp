#include <algorithm>
#include <map>

#include "roofcast/job/advising/changed_job.hpp"
#include "roofcast/job/advising/ownership.hpp"

namespace roofcast::advising {
namespace {

constexpr std::size_t most_advised_launches = 12;
constexpr double least_advised_share = 0.02;  ///< A kernel needs this share of the job's time.

struct AdvisedLaunch {
  std::int32_t part;
  const LaunchTotal* launch;
  Ownership ownership;
  AdviceList list{};
};

std::vector<AdvisedLaunch> launches_to_advise(const JobTotal& total) {
  std::vector<AdvisedLaunch> launches;
  for (std::int32_t i = 0; i < std::ssize(total.parts); ++i) {
    const PartTotal& part = total.parts[i];
    if (part.seconds < least_advised_share * total.seconds || part.launches.empty()) continue;
    const std::vector<std::string>& files = part.launches.front().scenario->workload.files;
    const Ownership ownership = total.program ? ownership_of(part.mangled, files, *total.program) : Ownership::all;
    if (ownership == Ownership::none) continue;
    for (const LaunchTotal& launch : part.launches) launches.push_back({i, &launch, ownership});
  }
  std::ranges::stable_sort(launches, std::greater{}, [](const AdvisedLaunch& some) { return some.launch->seconds; });
  launches.resize(std::min(launches.size(), most_advised_launches));
  return launches;
}

/// This is one kind of change to one kernel.
struct KernelChange {
  Advice advice;  ///< It is for the longest launch.
  std::map<const Scenario*, double> gains_seconds{};
};

}  // namespace

void advise_on_kernels(const JobTotal& total, const Progress& progress, std::vector<JobAdvice>& list) {
  std::vector<AdvisedLaunch> launches = launches_to_advise(total);
  const auto advise_one = [&](std::size_t index) {
    launches[index].list = advise(launches[index].launch->scenario_in_job());
  };
  for_each_with_progress(launches.size(), advise_one, "looking for advice", progress);

  std::map<std::pair<std::int32_t, std::string>, KernelChange> changes;
  for (const auto& [part, launch, ownership, own] : launches) {
    for (const Advice& advice : own.items) {
      if (!is_open_to_user(advice, ownership)) continue;
      KernelChange& change = changes.try_emplace({part, advice.kind}, KernelChange{advice}).first->second;
      change.gains_seconds[launch->scenario.get()] = own.seconds - advice.seconds;
    }
  }
  for (const auto& [key, change] : changes) {
    // The gain is that with L2 as most calls find it, and can exceed the time of a call that finds more there.
    constexpr double least_share_left = 0.001;
    ChangedJob changed(total);
    for (std::size_t i = 0; i < changed.demands.size(); ++i) {
      const TimedWork& work = changed.job.works[i];
      const auto gain = change.gains_seconds.find(work.scenario.get());
      if (work.part != key.first || gain == change.gains_seconds.end()) continue;
      changed.demands[i].seconds = std::max(work.demand.seconds - gain->second, least_share_left * work.demand.seconds);
    }
    changed.propose(total.parts[key.first].name, change.advice, list);
  }
}

}  // namespace roofcast::advising
