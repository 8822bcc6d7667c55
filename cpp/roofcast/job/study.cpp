#include "roofcast/job/study.hpp"

namespace roofcast {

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
  JobStudy study{total(job, with_settings(device, settings), progress)};
  study.what_if = what_if({settings}, outcome_of(*unchanged), outcome_of(study.total));
  return study;
}

}  // namespace roofcast
