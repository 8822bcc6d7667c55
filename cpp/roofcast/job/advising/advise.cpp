#include <algorithm>

#include "roofcast/job/advising/changed_job.hpp"

namespace roofcast {

void advise(JobTotal& total, const Progress& progress) {
  // A kernel's own advice has passed a threshold already.
  constexpr double least_kernel_gain = 0.005;
  // A gain of the card alone still ranks, since it shows once the host is faster.
  constexpr double card_weight = 0.1;
  if (!total.timed) return;
  std::vector<JobAdvice> list;
  advising::advise_on_kernels(total, progress, list);
  advising::advise_on_calls(total, list);
  advising::advise_on_host(total, list);

  const auto& step = total.breakdown.step;

  std::erase_if(list, [&](const JobAdvice& item) {
    const double least_gain = item.kernel.empty() ? least_advised_gain : least_kernel_gain;
    const double elapsed_gain =
        step ? item.saved_step_seconds / step->elapsed_seconds : item.saved_elapsed_seconds / total.elapsed_seconds;
    return item.saved_seconds < least_gain * total.seconds && !(elapsed_gain >= least_gain);
  });
  std::ranges::stable_sort(list, std::greater{}, [&](const JobAdvice& item) {
    const double steps_seconds = step ? item.saved_step_seconds * static_cast<double>(step->repeats) : 0;
    return std::max(item.saved_elapsed_seconds, steps_seconds) + card_weight * item.saved_seconds;
  });
  total.advice = std::move(list);
}

}  // namespace roofcast
