// These changes are to how the host feeds the card: graphs, pinned memory, waits, and copies on a stream of their own.
#include <algorithm>
#include <map>
#include <set>

#include "roofcast/base/format.hpp"
#include "roofcast/base/units.hpp"
#include "roofcast/job/advising/changed_job.hpp"
#include "roofcast/job/host_costs.hpp"

namespace roofcast::advising {
namespace {

/// A smaller copy is a number that steers the program, and its time is all latency.
constexpr double least_bulk_bytes = 64 << 10;
constexpr std::size_t fewest_graph_nodes = 4;

class HostAdviser {
 public:
  HostAdviser(const JobTotal& total, std::vector<JobAdvice>& list)
      : total_(total), job_(*total.timed), list_(list), in_pytorch_(uses_pytorch(job_)), steps_(job_.steps) {
    // A profiled range is taken to stand for a step that repeats.
    is_steady_ = !steps_.empty() || !total.program || total.program->profiled;
    if (steps_.empty()) steps_ = {{0, job_.order.size()}};
    for (const auto [begin, end] : steps_) {
      for (std::size_t i = begin; i < end; ++i) {
        if (job_.order[i].times > 0) turns_.push_back(i);
      }
    }
  }

  void pin_memory() {
    ChangedJob changed(total_);
    double bytes = 0;
    std::map<std::string, double> bytes_at;
    std::set<std::int32_t> pinned;
    for (const std::size_t i : turns_) {
      const CopyStep* copy = bulk_copy(i);
      if (copy == nullptr || copy->memory != HostMemory::pageable) continue;
      // Pinning takes time too, so a buffer that is copied once gains nothing.
      if (total_.program && !total_.program->profiled && pinned.insert(job_.order[i].step).second)
        changed.order[i].host_time.call_seconds +=
            static_cast<float>(copy->bytes * host_costs::pinning_seconds_per_byte);
      make_pinned(changed, i);
      bytes += copy->bytes * static_cast<double>(job_.order[i].times), bytes_at[place_of(job_, i)] += copy->bytes;
    }
    if (bytes == 0) return;
    const char* how = in_pytorch_
                          ? "pin_memory=True in the DataLoader, or in a tensor that is made once and copied into"
                          : "cudaMallocHost or cudaHostRegister, once";
    const std::string text = formatted("Copy through pinned memory, with {}. Now {} go through pageable memory{}.", how,
                                       format_bytes(bytes), most_in(bytes_at));
    changed.propose("", {.kind = "pinned_memory", .text = text}, list_);
  }

  void capture_graph() {
    if (!is_steady_) return;
    ChangedJob changed(total_);
    std::size_t nodes = 0, graphs = 0;
    for (const auto [begin, end] : steps_) {
      std::vector<std::size_t> run;
      for (std::size_t i = begin; i <= end; ++i) {
        const bool can_capture = i < end && is_capturable(i);
        if (can_capture) run.push_back(i);
        if (can_capture) continue;
        const std::size_t captured = capture(changed, std::exchange(run, {}));
        nodes += captured, graphs += captured > 0 ? 1 : 0;
      }
    }
    if (nodes == 0) return;
    const char* how = in_pytorch_ ? "torch.cuda.graph, or torch.compile(mode=\"reduce-overhead\")"
                                  : "cudaStreamBeginCapture and cudaGraphLaunch";
    const std::size_t each = (graphs + steps_.size() / 2) / steps_.size();
    const std::string text =
        formatted("Replay the {} launches{} from {}, with {}. Their shapes and addresses must stay the same.",
                  (nodes + steps_.size() / 2) / steps_.size(), job_.steps.empty() ? "" : " of a step",
                  each <= 1 ? "a CUDA graph" : formatted("{} CUDA graphs, between the waits and copies", each), how);
    changed.propose("", {.kind = "graph", .text = text, .upper_bound = true}, list_);
  }

  void drop_waits() {
    if (!is_steady_) return;
    ChangedJob changed(total_);
    std::map<std::string, double> waits_at;
    for (const std::size_t i : turns_) {
      if (!is_host_wait(job_.order[i]) || bulk_copy(job_.order[i].after) != nullptr) continue;
      drop_wait(changed, i);
      const std::string place = place_of(job_, i);
      const TimedWork* awaited = job_.work_of(job_.order[job_.order[i].after]);
      const bool names_work = (place.empty() || place.starts_with(" in ")) && awaited != nullptr && awaited->part >= 0;
      ++waits_at[names_work ? formatted(" for {}{}", total_.parts[awaited->part].name, place) : place];
    }
    if (waits_at.empty()) return;
    const char* how =
        in_pytorch_ ? "Keep values on the card, and call item(), cpu() or synchronize() only every so many steps"
                    : "Work in one stream needs no wait between launches, so wait only where the host reads a result";
    const std::string text = formatted("The card idles after the host has waited{}. {}.", most_in(waits_at), how);
    changed.propose("", {.kind = "less_waiting", .text = text, .upper_bound = true}, list_);
  }

  /// The first step's input and the last step's output have nothing to overlap.
  void overlap_copies() {
    const auto computes = [&](std::size_t i) { return job_.order[i].step != Turn::none && bulk_copy(i) == nullptr; };
    if (job_.steps.empty() || std::ranges::none_of(turns_, computes)) return;
    ChangedJob changed(total_);
    std::map<std::string, double> bytes_at;
    std::map<std::int32_t, std::int32_t> staying;  // This is the last turn that stays in each stream.
    std::map<std::int32_t, std::int32_t> moved;    // For a copy, this is the turn that stays before it.
    for (std::size_t i = steps_.front().begin; i < steps_.back().end; ++i) {
      Turn& turn = changed.order[i];
      if (const auto awaited = moved.find(turn.after); awaited != moved.end())
        turn.after = is_host_wait(turn) ? Turn::none : awaited->second;
      const CopyStep* copy = bulk_copy(i);
      const bool to_device = copy != nullptr && copy->direction == CopyDirection::to_device;
      if (copy == nullptr || turn.from_graph || (to_device ? i < steps_.front().end : i >= steps_.back().begin)) {
        staying[turn.stream] = static_cast<std::int32_t>(i);
        continue;
      }
      const std::int32_t before = staying.try_emplace(turn.stream, Turn::none).first->second;
      moved[static_cast<std::int32_t>(i)] = before;
      if (!to_device && before != Turn::none) turn.after = before;
      turn.stream = INT32_MAX - static_cast<int>(to_device);
      make_pinned(changed, i);
      bytes_at[place_of(job_, i)] += copy->bytes;
    }
    if (moved.empty()) return;
    const char* how = in_pytorch_ ? "pinned tensors, non_blocking=True and a torch.cuda.Stream"
                                  : "pinned memory, cudaMemcpyAsync and a stream";
    const std::string text = formatted(
        "Overlap the copies{} with the kernels of the step before or after, with two buffers, {} of their own. A "
        "step's input must not depend on the last one's output.",
        most_in(bytes_at), how);
    changed.propose("", {.kind = "overlap", .text = text, .upper_bound = true}, list_);
  }

 private:
  static std::string most_in(const std::map<std::string, double>& places) {
    const std::string& most =
        std::ranges::max_element(places, {}, [](const auto& place) { return place.second; })->first;
    if (most.empty() || places.size() == 1) return most;
    return formatted("{} and in {} more place{}", most, places.size() - 1, places.size() == 2 ? "" : "s");
  }

  /// Returns null unless the program itself copies much to or from the host.
  [[nodiscard]] const CopyStep* bulk_copy(std::size_t turn) const {
    const TimedWork* work = job_.work_of(job_.order[turn]);
    const CopyStep* copy = work == nullptr ? nullptr : work->host_copy();
    const bool is_bulk = copy != nullptr && copy->bytes >= least_bulk_bytes &&
                         (copy->memory == HostMemory::pageable || copy->memory == HostMemory::pinned);
    return is_bulk ? copy : nullptr;
  }

  void make_pinned(ChangedJob& changed, std::size_t turn) const {
    const CopyStep& copy = *bulk_copy(turn);
    const Link link = link_for(copy.link, job_.device);
    changed.own_demand(changed.order[turn]).seconds -=
        transfer(link, copy.bytes, copy.direction, copy.memory).seconds -
        transfer(link, copy.bytes, copy.direction, HostMemory::pinned).seconds;
  }

  [[nodiscard]] bool is_capturable(std::size_t i) const {
    const Turn& turn = job_.order[i];
    const TimedWork* work = job_.work_of(turn);
    return turn.times > 0 && !turn.from_graph && !is_host_wait(turn) &&
           (work == nullptr || work->host_copy() == nullptr);
  }

  /// The host's code between the launches goes too, but for its longest stretch, which may prepare the input.
  std::size_t capture(ChangedJob& changed, const std::vector<std::size_t>& run) const {
    const auto nodes = std::ranges::count_if(run, [&](std::size_t i) { return job_.order[i].step != Turn::none; });
    if (nodes < fewest_graph_nodes) return 0;
    const Dispatch& dispatch = job_.device.dispatch;
    HostTime kept;
    for (const std::size_t i : run) {
      Turn& turn = changed.order[i];
      kept = {std::max(kept.own_seconds, turn.host_time.own_seconds), kept.call_seconds + turn.host_time.call_seconds};
      turn.host_time = {};
      if (turn.step == Turn::none) continue;
      turn.from_graph = true;
      const timing::Demand& before = job_.works[turn.step].demand;
      const double gain_seconds = std::clamp(dispatch.stream_launch_seconds - dispatch.launch_seconds, 0.0,
                                             before.gap_seconds + before.seconds / 2);
      changed.demands[turn.step].gap_seconds = std::max(0.0, before.gap_seconds - gain_seconds);
      changed.demands[turn.step].seconds = before.seconds - std::max(0.0, gain_seconds - before.gap_seconds);
    }
    const double graph_seconds =
        host_costs::graph_seconds + host_costs::graph_node_seconds * static_cast<double>(nodes);
    kept.call_seconds = std::min(kept.call_seconds, static_cast<float>(graph_seconds));
    changed.order[run.front()].host_time = kept;
    return nodes;
  }

  /// The work that follows waits instead, so that streams keep their order.
  static void drop_wait(ChangedJob& changed, std::size_t wait) {
    const std::int32_t awaited = std::exchange(changed.order[wait].after, Turn::none);
    const auto next = std::find_if(changed.order.begin() + static_cast<std::ptrdiff_t>(wait), changed.order.end(),
                                   [](const Turn& turn) { return turn.step != Turn::none; });
    if (next != changed.order.end() && next->after == Turn::none) next->after = awaited;
  }

  const JobTotal& total_;
  const TimedJob& job_;
  std::vector<JobAdvice>& list_;
  bool in_pytorch_;
  bool is_steady_ = false;
  std::vector<TurnSpan> steps_;     ///< If no step repeats, this is the whole job.
  std::vector<std::size_t> turns_;  ///< These lie in the steps, and count.
};

}  // namespace

void advise_on_host(const JobTotal& total, std::vector<JobAdvice>& list) {
  HostAdviser adviser(total, list);
  adviser.pin_memory();
  if (!total.program) return;
  adviser.capture_graph();
  adviser.drop_waits();
  adviser.overlap_copies();
}

}  // namespace roofcast::advising
