#include "roofcast/execution/executable.hpp"

#include <algorithm>
#include <atomic>
#include <list>
#include <thread>

#include "roofcast/base/parallel.hpp"
#include "roofcast/execution/cluster.hpp"

namespace roofcast::execution {
namespace {

/// This is more than any card holds at once, so that blocks which wait for each other there can do so here.
constexpr i64 max_resident_threads = 400'000;
constexpr std::size_t tasks_per_core = 8;

/// Runs some of a launch's clusters on one core. Each runs to its end before the next starts, unless it waits.
class GridRun {
 public:
  GridRun(Setting& setting, std::atomic<i64>& spent, const std::function<bool()>& stopped)
      : core_(setting), pool_(core_), spent_(spent), stopped_(stopped) {}

  Outcome run(i64 first, i64 end) {
    const Options& options = core_.setting.options;
    const sass::BoundLaunch& shape = core_.setting.launch.shape;
    const i64 most_resident = max_resident_threads / (shape.block.count() * shape.cluster.count());
    for (i64 next = first; is_going() && (next < end || !resident_.empty());) {
      if (next < end && std::ssize(resident_) < most_resident) {
        if (unused_.empty()) unused_.emplace_back(core_, pool_);
        resident_.splice(resident_.end(), unused_, unused_.begin());
        resident_.back().start(options.probed_blocks.empty() ? next
                                                             : options.probed_blocks[next] / shape.cluster.count());
        ++next;
        // While the newest waits too, the older ones can only be waiting for those that have yet to start.
        if (!advance(std::prev(resident_.end()))) continue;
      }
      for (auto cluster = resident_.begin(); cluster != resident_.end() && is_going();) advance(cluster++);
    }
    spent_ += core_.outcome.instructions - reported_;
    return std::move(core_.outcome);
  }

 private:
  bool is_going() {
    constexpr i64 reporting_instructions = 1 << 16;
    Outcome& outcome = core_.outcome;
    const i64 limit = core_.setting.options.instruction_limit;
    if (outcome.instructions - reported_ > reporting_instructions || outcome.instructions > limit) {
      spent_ += outcome.instructions - std::exchange(reported_, outcome.instructions);
      if (spent_ > limit || stopped_()) outcome.ending = Outcome::Ending::over_limit;
    }
    return outcome.ending == Outcome::Ending::finished;
  }

  /// Runs a cluster until it waits or ends. Returns whether it has ended.
  bool advance(std::list<Cluster>::iterator cluster) {
    Cluster::State state = cluster->advance();
    while (state == Cluster::State::busy && is_going()) state = cluster->advance();
    if (state == Cluster::State::stuck) core_.outcome.ending = Outcome::Ending::stuck;
    if (state == Cluster::State::ended) unused_.splice(unused_.begin(), resident_, cluster);
    return state == Cluster::State::ended;
  }

  Core core_;
  WarpPool pool_;
  std::list<Cluster> resident_;
  std::list<Cluster> unused_;
  std::atomic<i64>& spent_;
  i64 reported_ = 0;
  const std::function<bool()>& stopped_;
};

void add_outcome(Outcome& sum, const Outcome& part) {
  sum.ending = std::max(sum.ending, part.ending);
  sum.instructions += part.instructions;
  sum.passed_instructions += part.passed_instructions;
  sum.longest_warp_instructions = std::max(sum.longest_warp_instructions, part.longest_warp_instructions);
  for (std::size_t i = 0; i < part.read.size(); ++i) sum.read[i].add(part.read[i]), sum.written[i].add(part.written[i]);
  sum.stray_address = std::max(sum.stray_address, part.stray_address);
}

}  // namespace

Executable::Executable(const KernelCode& code) : code_(std::make_unique<const Code>(code)) {}
Executable::~Executable() = default;

const std::vector<GlobalAccess>& Executable::accesses(const std::vector<Root>& roots) const {
  const std::lock_guard lock(mutex_);
  const auto [place, added] = accesses_.try_emplace(roots);
  if (added) place->second = find_accesses(*code_, roots);
  return place->second;
}

const Plan& Executable::plan(const Goal& goal) const {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<const Plan>& known = plans_[goal];
  if (!known) known = std::make_unique<const Plan>(*code_, goal);
  return *known;
}

const Demands& Executable::demands(const Goal& goal) const { return plan(goal).demands; }

bool Executable::prints() const {
  return std::ranges::any_of(code_->nodes, [&](const FlowNode& node) {
    const auto instructions = std::span(code_->kernel.instructions).subspan(node.begin, node.end - node.begin);
    return !node.doomed && std::ranges::count(instructions, "vprintf", &Instruction::callee) > 0;
  });
}

Outcome Executable::run(const Goal& goal, const Launch& launch, const Options& options) const {
  Setting setting(plan(goal), launch, options);
  if (!setting.plan.demands.executable) return {Outcome::Ending::stuck};
  const i64 clusters = options.probed_blocks.empty() ? launch.shape.grid.count() / launch.shape.cluster.count()
                                                     : std::ssize(options.probed_blocks);
  setting.shares_cores = options.watch && !options.observe && !setting.plan.demands.order_matters;
  const i64 tasks = setting.shares_cores
                        ? std::min<i64>(clusters, tasks_per_core * std::max(std::thread::hardware_concurrency(), 1U))
                        : 1;

  std::atomic<i64> spent = 0;
  std::vector<Outcome> parts(tasks);
  std::atomic<bool> called_off = false;
  const auto run_part = [&](std::size_t task, const std::function<bool()>& stopped) {
    const auto boundary = [&](i64 index) { return clusters / tasks * index + std::min(index, clusters % tasks); };
    const auto index = static_cast<i64>(task);
    const std::function<bool()> must_stop = [&] { return called_off || stopped(); };
    parts[task] = GridRun(setting, spent, must_stop).run(boundary(index), boundary(index + 1));
  };
  if (options.watch) {
    run_in_parallel(tasks, 0, run_part, [&] { called_off = !options.watch(spent); });
  } else {
    run_part(0, [] { return false; });
  }
  Outcome& sum = parts.front();
  for (std::size_t i = 1; i < parts.size(); ++i) add_outcome(sum, parts[i]);
  if (sum.instructions > options.instruction_limit) sum.ending = Outcome::Ending::over_limit;
  return std::move(sum);
}

}  // namespace roofcast::execution
