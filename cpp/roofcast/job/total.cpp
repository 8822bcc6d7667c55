#include "roofcast/job/total.hpp"

#include <algorithm>
#include <map>

#include "roofcast/base/format.hpp"
#include "roofcast/base/names.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/job/timing/clock.hpp"

namespace roofcast {
namespace {

constexpr std::size_t most_advised_launches = 12;
constexpr double least_advised_share = 0.02;  ///< of the job's time, for a launch
constexpr double least_job_gain = 0.005;

Scenario scenario_in_job(const LaunchTotal& launch) {
  Scenario scenario = *launch.scenario;
  scenario.conditions = launch.conditions;
  return scenario;
}

const PartTotal& kernel_named(const JobTotal& total, const std::string& name) {
  std::vector<std::string> symbols;
  for (const PartTotal& part : total.parts) {
    if (part.launches.empty()) continue;
    if (part.name == name) return part;
    symbols.push_back(part.mangled);
  }
  if (symbols.empty()) fail("{} launches no kernel that could be predicted", total.job);
  const std::string symbol = select_kernel(name, symbols, total.job);
  return *std::find_if(total.parts.begin(), total.parts.end(),
                       [&](const PartTotal& part) { return part.mangled == symbol && !part.launches.empty(); });
}

}  // namespace

std::string_view name_of(Pace pace) { return pace == Pace::card ? "card" : pace == Pace::host ? "host" : "both"; }

JobTotal total(const Job& job, const Device& device, const Progress& progress) {
  const std::vector<Turn> rounds = job.program ? std::vector<Turn>{} : timing::rounds_of(job);
  const std::vector<Turn>& order = job.program ? job.order : rounds;
  timing::JobClock clock(job, device);
  clock.follow(order, timing::Care::counted_turns, progress);
  return timing::sum_up(job, device, order, clock, progress);
}

void advise(JobTotal& total, const Progress& progress) {
  struct Subject {
    const PartTotal* kernel;
    const LaunchTotal* launch;
    AdviceList list{};
  };
  std::vector<Subject> subjects;
  for (const PartTotal& part : total.parts) {
    if (part.seconds < least_advised_share * total.seconds) break;
    for (const LaunchTotal& launch : part.launches) subjects.push_back({&part, &launch});
  }
  std::stable_sort(subjects.begin(), subjects.end(),
                   [](const Subject& a, const Subject& b) { return a.launch->seconds > b.launch->seconds; });
  subjects.resize(std::min(subjects.size(), most_advised_launches));
  const auto advise_one = [&](std::size_t index) {
    subjects[index].list = advise(scenario_in_job(*subjects[index].launch));
  };
  for_each_with_progress(subjects.size(), advise_one, "looking for advice", progress);

  std::map<std::pair<std::string, std::string>, JobAdvice> by_kind;
  for (const auto& [kernel, launch, list] : subjects) {
    for (const Advice& advice : list.items) {
      const auto entry = by_kind.try_emplace({kernel->name, advice.kind}, JobAdvice{kernel->name, advice}).first;
      entry->second.saved_seconds +=
          std::min(launch->seconds, (list.seconds - advice.seconds) * static_cast<double>(launch->calls));
    }
  }
  total.advice.clear();
  for (const auto& [kind, advice] : by_kind) {
    if (advice.saved_seconds >= least_job_gain * total.seconds) total.advice.push_back(advice);
  }
  std::stable_sort(total.advice.begin(), total.advice.end(),
                   [](const JobAdvice& a, const JobAdvice& b) { return a.saved_seconds > b.saved_seconds; });
}

Scenario launch_of(const JobTotal& total, const std::string& kernel, std::int64_t launch) {
  const PartTotal& part = kernel_named(total, kernel);
  if (launch < 1 || launch > std::ssize(part.launches))
    fail("there is no launch {} of {}: its distinct launches are 1 to {}", launch, part.name, part.launches.size());
  return scenario_in_job(part.launches[launch - 1]);
}

}  // namespace roofcast
