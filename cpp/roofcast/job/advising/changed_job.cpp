#include "roofcast/job/advising/changed_job.hpp"

#include <algorithm>

#include "roofcast/base/format.hpp"

namespace roofcast::advising {

ChangedJob::ChangedJob(const JobTotal& total) : total(total), job(*total.timed), order(job.order) {
  for (const TimedWork& work : job.works) demands.push_back(work.demand);
}

timing::Demand& ChangedJob::own_demand(Turn& turn) {
  demands.push_back(demands[turn.step]);
  turn.step = static_cast<std::int32_t>(demands.size()) - 1;
  return demands.back();
}

void ChangedJob::propose(std::string kernel, Advice advice, std::vector<JobAdvice>& list) const {
  std::vector<timing::Demand> of_turns(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (order[i].step != Turn::none) of_turns[i] = demand_of_turn(order[i], demands[order[i].step]);
  }
  JobAdvice& added = list.emplace_back(JobAdvice{std::move(kernel), std::move(advice)});
  const double busy_seconds = timing::busy_seconds(order, of_turns);
  added.saved_seconds = added.saved_elapsed_seconds = total.seconds - busy_seconds;
  if (!total.program) return;
  timing::Schedule schedule(job.host_speed);
  for (std::size_t i = 0; i < order.size(); ++i) schedule.add(order[i], of_turns[i]);
  added.saved_elapsed_seconds =
      total.elapsed_seconds - std::max(busy_seconds, timing::elapsed_seconds(order, schedule.times()));
  if (const auto& step = total.breakdown.step)
    added.saved_step_seconds = step->elapsed_seconds - time_steps(job.steps, order, schedule.times()).elapsed_seconds;
}

bool uses_pytorch(const TimedJob& job) {
  return std::ranges::any_of(job.ranges, [](const Range& range) { return range.name.starts_with("aten::"); });
}

std::string place_of(const TimedJob& job, std::size_t turn) {
  std::string line, outer, called;
  for (const std::int32_t number : job.path_to(job.range_of(turn))) {
    const Range& range = job.ranges[number];
    if (range.kind == RangeKind::line) line = range.name;
    // A range with a number in its name is mostly one step of many.
    const bool names_place =
        range.kind == RangeKind::marked && range.name.find_first_of("0123456789") == std::string::npos;
    if (names_place || range.kind == RangeKind::module) outer = range.name;
    if ((range.kind == RangeKind::operation || range.kind == RangeKind::backward) && called.empty())
      called = range.name;
  }
  const std::string place = !line.empty() ? " at " + line : !outer.empty() ? " in " + outer : "";
  return called.empty() ? place : place.empty() ? " in " + called : formatted("{} ({})", place, called);
}

}  // namespace roofcast::advising
