#include "job_options.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/report/check_view.hpp"
#include "roofcast/report/outcome_reader.hpp"
#include "verb.hpp"

namespace roofcast::cli {
namespace {

constexpr int failed_check_status = 1;

struct CheckCommand {
  std::string file;
  Text card, baseline;
  StepOptions step;
  bool allow_warnings = false, allow_spills = false;
  std::optional<double> occupancy_percent, coalescing_percent, slowdown_percent;

  Options options() {
    const Options own{
        {allow_warnings, "--allow-warnings", "Do not fail on a time that is in doubt"},
        {allow_spills, "--allow-spills", "Do not fail on register spills"},
        {occupancy_percent, Unit::none, "--min-occupancy", "PERCENT", "Default: 25, where latency is the bottleneck"},
        {coalescing_percent, Unit::none, "--min-coalescing", "PERCENT",
         "The sectors that global accesses need, over those they touch. Default: 50, unless L1 makes up for it"},
        {baseline, "--baseline", "FILE", "What 'predict --json' printed for an earlier version"},
        {slowdown_percent, Unit::none, "--max-slowdown", "PERCENT", "Against the baseline. Default: 5"}};
    return job_file_options(file, card) + step.options() + own;
  }

  [[nodiscard]] CheckRules rules() const {
    if (slowdown_percent && !baseline) fail("--max-slowdown needs a --baseline");
    CheckRules result = rules_with(occupancy_percent, coalescing_percent);
    result.allow_warnings = allow_warnings;
    result.allow_spills = allow_spills;
    result.most_slowdown_percent = slowdown_percent.value_or(result.most_slowdown_percent);
    if (baseline) result.baseline = read_outcome(*baseline);
    return result;
  }

  [[nodiscard]] int run(const Output& output) const {
    const CheckRules given = rules();
    GivenJob job(file);
    job.apply(step);
    if (KernelStep* launch = job.job.single_launch()) launch->copies = {};  // Its baseline is the kernel's time.
    const Check result = check(job.outcome(job.device(card.value_or(""))), given);
    output.print(report_of(result));
    return result.failures() == 0 ? 0 : failed_check_status;
  }
};

}  // namespace

Verb check_verb() {
  return verb_of<CheckCommand>(
      "check", "Exit with 1 on a failed run, warnings, spills, low occupancy, poor coalescing or a slowdown",
      {"roofcast check transpose.toml --device a100 --min-occupancy 50",
       "roofcast check launch.toml --baseline saved.json --max-slowdown 10"});
}

}  // namespace roofcast::cli
