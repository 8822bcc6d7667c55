#include "roofcast/job/study.hpp"

#include <algorithm>

#include "roofcast/base/format.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/base/units.hpp"

namespace roofcast {
namespace {

bool sets_host_speed(const Settings::value_type& setting) {
  const std::string key = lower_case(trimmed(setting.first));
  return key == "host_speed" || key == "host-speed";
}

/// Takes the host's speed out of the settings.
double take_host_speed(Settings& settings) {
  constexpr double most_speed = 1000;
  double speed = 1;
  for (const auto& setting : settings) {
    if (!sets_host_speed(setting)) continue;
    std::string_view value = trimmed(setting.second);
    if (value.ends_with('x')) value.remove_suffix(1);
    try {
      speed = parse_quantity(value, Unit::none);
    } catch (const Error& error) {
      fail("host_speed: {}", error.what());
    }
    if (!(speed >= 1 / most_speed && speed <= most_speed))
      fail("host_speed must be from {}x to {}x, not {}", 1 / most_speed, most_speed, setting.second);
  }
  std::erase_if(settings, sets_host_speed);
  return speed;
}

}  // namespace

void check_job_settings(const Device& device, const Settings& settings) {
  Settings of_card = settings;
  take_host_speed(of_card);
  with_settings(device, of_card);
}

JobTotal total_with(const Job& job, const Device& device, const Settings& settings, const Progress& progress) {
  if (std::ranges::none_of(settings, sets_host_speed)) return total(job, with_settings(device, settings), progress);
  if (std::ranges::none_of(job.order, [](const Turn& turn) { return turn.host_time.seconds() > 0; }))
    fail("cannot set host_speed: {} holds no times of the host; record the program with 'roofcast run'", job.path);
  Settings of_card = settings;
  Job changed = job;
  changed.host_speed = take_host_speed(of_card);
  return total(changed, with_settings(device, of_card), progress);
}

Outcome outcome_of(const JobTotal& total) {
  Outcome outcome{.job = true,
                  .subject = total.job,
                  .device = total.device,
                  .seconds = total.seconds,
                  .warnings = total.warnings,
                  .failure = total.failure,
                  .memory = total.memory};
  for (const StepTime& step : total.steps) {
    outcome.parts.push_back({step.name, step.name, step.seconds()});
    if (step.prediction) outcome.kernels.push_back(health_of(*step.prediction, step.name));
  }
  return outcome;
}

JobStudy study_job(const Job& job, const Device& device, const Settings& settings, std::optional<JobTotal> unchanged,
                   const Progress& progress) {
  if (!unchanged) unchanged = total(job, device, progress);
  if (settings.empty()) return {std::move(*unchanged)};
  JobStudy study{total_with(job, device, settings, progress)};
  Outcome before = outcome_of(*unchanged), after = outcome_of(study.total);
  const bool of_host = std::ranges::any_of(settings, sets_host_speed);
  if (of_host) before.seconds = unchanged->elapsed_seconds, after.seconds = study.total.elapsed_seconds;
  study.what_if = what_if({settings}, std::move(before), std::move(after));
  if (of_host) {
    study.what_if->reason = formatted("These are elapsed times. The card is busy for {} of the second.",
                                      format_seconds(study.total.seconds));
  }
  return study;
}

}  // namespace roofcast
