#include "roofcast/job/total.hpp"

#include <algorithm>

#include "roofcast/base/format.hpp"
#include "roofcast/base/names.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/job/timing/clock.hpp"

namespace roofcast {
namespace {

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

Scenario LaunchTotal::scenario_in_job() const {
  Scenario in_job = *scenario;
  in_job.conditions = conditions;
  return in_job;
}

Scenario launch_of(const JobTotal& total, const std::string& kernel, std::int64_t launch) {
  const PartTotal& part = kernel_named(total, kernel);
  if (launch < 1 || launch > std::ssize(part.launches))
    fail("there is no launch {} of {}: its distinct launches are 1 to {}", launch, part.name, part.launches.size());
  return part.launches[launch - 1].scenario_in_job();
}

}  // namespace roofcast
