// The verbs predict and run share the report on a job, or on one of its launches.
#pragma once

#include "job_options.hpp"
#include "roofcast/job/total.hpp"
#include "roofcast/report/report.hpp"

namespace roofcast::cli {

struct ReportOptions {
  bool all = false;
  bool explain = false;
  bool annotate = false;
  bool sensitivity = false;
  bool no_advice = false;
  std::optional<int> launch;
  Text timeline;
  Text by;

  Options options();
};

Report launch_report(const KernelStep& step, const Device& device, const ReportOptions& asked);

/// Throws for an option that needs --kernel to choose a launch, if that is not given.
void check_job_options(const StepOptions& given, const ReportOptions& asked, const std::string& job);

/// With --kernel, the report is of one launch, to which the other options then apply. `known` is the total before any
/// options.
Report whole_job_report(GivenJob job, const Device& device, StepOptions given, const ReportOptions& asked,
                        std::optional<JobTotal> known = {});

}  // namespace roofcast::cli
