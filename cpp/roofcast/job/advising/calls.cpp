// The hints for single library calls become advice for all of a job's calls that they fit.
#include <algorithm>
#include <map>

#include "roofcast/base/format.hpp"
#include "roofcast/job/advising/changed_job.hpp"
#include "roofcast/library/hints.hpp"

namespace roofcast::advising {
namespace {

/// This is one kind of hint, for all the calls that gain from it.
struct CallChange {
  std::map<std::int32_t, double> factors{};                                ///< Each work's time changes by a factor.
  std::map<std::int32_t, double> gains_seconds{};                          ///< The key is the part.
  std::map<std::int32_t, std::pair<std::string, std::size_t>> examples{};  ///< A part has a hint's text, and a turn.
};

std::string how_to_change(std::string_view kind, bool in_pytorch) {
  if (kind == "tf32") {
    return in_pytorch ? " Set torch.backends.cuda.matmul.allow_tf32 and torch.backends.cudnn.allow_tf32."
                      : " Set CUBLAS_TF32_TENSOR_OP_MATH, or CUDNN_TENSOR_OP_MATH.";
  }
  if (kind != "channels_last") return "";
  return in_pytorch
             ? " Give the model and its input memory_format=torch.channels_last, or channels_last_3d for volumes."
             : " Describe the tensors as CUDNN_TENSOR_NHWC.";
}

/// Returns each hint for a call with the factor by which it changes the time.
using CallHints = std::vector<std::pair<library::Hint, double>>;
CallHints hints_with_factors(const CallStep& step, const Device& device) {
  CallHints hints;
  for (library::Hint& hint : library::hints_for(step.call, device, step.conditions)) {
    const double factor = hint.seconds / library::time_of(step.call, device, step.conditions).seconds;
    hints.emplace_back(std::move(hint), factor);
  }
  return hints;
}

}  // namespace

void advise_on_calls(const JobTotal& total, std::vector<JobAdvice>& list) {
  constexpr double least_hinted_share = 1e-4;  // Each hint runs the model again, and decoding has thousands of shapes.
  const TimedJob& job = *total.timed;
  std::map<library::LibraryCall, CallHints> known;
  std::map<std::string, CallChange> changes;
  for (std::size_t i = 0; i < job.order.size(); ++i) {
    const Turn& turn = job.order[i];
    const TimedWork* work = job.work_of(turn);
    const auto* step = work == nullptr || turn.times == 0 ? nullptr : std::get_if<CallStep>(&work->step);
    if (step == nullptr || total.parts[work->part].seconds < least_hinted_share * total.seconds) continue;
    const auto [hints, added] = known.try_emplace(step->call);
    if (added) hints->second = hints_with_factors(*step, job.device);
    for (const auto& [hint, factor] : hints->second) {
      CallChange& change = changes[hint.kind];
      change.factors[turn.step] = factor;
      change.gains_seconds[work->part] += (1 - factor) * work->demand.seconds * static_cast<double>(turn.times);
      change.examples.try_emplace(work->part, hint.change, i);
    }
  }
  for (const auto& [kind, change] : changes) {
    ChangedJob changed(total);
    for (const auto& [work, factor] : change.factors) {
      changed.demands[work].seconds *= factor;
      changed.demands[work].gap_seconds *= factor;
    }
    const auto best = std::ranges::max_element(change.gains_seconds, {}, [](const auto& gain) { return gain.second; });
    const auto& [text, turn] = change.examples.at(best->first);
    const std::size_t others = change.gains_seconds.size() - 1;
    const std::string more = others == 0 ? "" : formatted(" and {} more shape{}", others, others == 1 ? "" : "s");
    changed.propose("",
                    {.kind = kind,
                     .text = formatted("{}, for {}{}{}.{}", text, total.parts[best->first].name, place_of(job, turn),
                                       more, total.program ? how_to_change(kind, uses_pytorch(job)) : "")},
                    list);
  }
}

}  // namespace roofcast::advising
