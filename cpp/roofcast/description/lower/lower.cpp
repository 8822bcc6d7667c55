#include "roofcast/description/lower/lower.hpp"

#include <algorithm>
#include <utility>

#include "roofcast/base/format.hpp"
#include "roofcast/description/lower/addresses.hpp"
#include "roofcast/description/lower/classes.hpp"
#include "roofcast/description/lower/schedule.hpp"
#include "roofcast/description/lower/warnings.hpp"

namespace roofcast::description {
namespace {

class ClassWriter {
 public:
  ClassWriter(const Plan& plan, Sampler& sampler, BlockKind& kind)
      : plan_(plan),
        state_(kind.example),
        block_{.blocks = kind.blocks, .launch_position = kind.launch_position},
        addresses_(plan, sampler, state_, block_.patterns),
        mean_scale_(kind.scale) {}

  BlockClass write(const std::vector<Run>& runs) && {
    block_.operations.reserve(runs.size());
    block_.accesses.reserve(plan_.references.size());
    for (const Run& run : runs) {
      if (run.kind == Run::Kind::loop_start) {
        start_loop(run.loop);
      } else if (run.kind == Run::Kind::loop_end) {
        end_loop();
      } else {
        add(run);
      }
    }
    return std::move(block_);
  }

 private:
  struct OpenLoop {
    std::size_t index = 0;
    double outer_scale = 1;
  };

  // Less than one trip becomes one trip of proportionally shorter runs.
  void start_loop(int loop) {
    const double trips =
        (open_.empty() ? mean_scale_ : 1) * state_.trips(loop) / static_cast<double>(plan_.loops[loop].run);
    open_.push_back({block_.loops.size(), scale_});
    scale_ *= std::min(trips, 1.0);
    block_.loops.push_back(
        {.begin = static_cast<std::int32_t>(block_.operations.size()), .trips = std::max(trips, 1.0)});
  }

  void end_loop() {
    Loop& loop = block_.loops[open_.back().index];
    loop.end = static_cast<std::int32_t>(block_.operations.size());
    if (loop.end == loop.begin) block_.loops.pop_back();
    scale_ = open_.back().outer_scale;
    open_.pop_back();
  }

  void add(const Run& run) {
    if (scale_ == 0) return;
    const Activity& activity = state_.activity(run.guard, run.loop);
    if (activity.warps == 0) return;
    Operation operation = run.operation;
    operation.warp_mask = activity.warps;
    operation.active_lanes = activity.lanes;
    const auto share = static_cast<float>(activity.share * (open_.empty() ? mean_scale_ : scale_));
    operation.count *= share;
    operation.chains *= operation.chains == run.operation.count ? share : 1;
    if (run.reference >= 0) {
      operation.access = static_cast<std::int32_t>(block_.accesses.size());
      expression::at_offset(plan_.references[run.reference].offset,
                            [&] { block_.accesses.push_back(addresses_.access_of(run)); });
    }
    block_.operations.push_back(operation);
  }

  const Plan& plan_;
  BlockState& state_;
  BlockClass block_;
  AddressBuilder addresses_;
  double mean_scale_;  ///< It applies to whatever lies outside all loops, and to the outermost ones.
  std::vector<OpenLoop> open_;
  double scale_ = 1;
};

}  // namespace

Workload lower(const Program& program, const Setting& setting, const Architecture& architecture) {
  if (setting.block.count() > max_block_threads) {  // No card launches it, and the model says so.
    return {.kernel = program.name,
            .grid = setting.grid,
            .block = setting.block,
            .classes = {{.blocks = static_cast<double>(setting.grid.count())}}};
  }
  Plan plan = make_plan(program, setting);
  if (const std::int64_t bytes = plan.workload.resources.static_shared_bytes;
      bytes > architecture.shared_per_block_bytes) {
    fail(
        "{} cannot launch: it has {} bytes of static shared memory, and nvcc allows {}; declare the arrays extern "
        "__shared__",
        program.name, bytes, architecture.shared_per_block_bytes);
  }
  const std::vector<Run> runs = schedule(plan, setting, architecture);
  Sampler sampler(plan.symbols, setting.block);
  Surveyor surveyor;
  for (BlockKind& kind : block_kinds(plan, sampler, surveyor)) {
    plan.workload.classes.push_back(ClassWriter(plan, sampler, kind).write(runs));
  }
  plan.workload.warnings = warnings_of(program, plan, surveyor);
  return std::move(plan.workload);
}

}  // namespace roofcast::description
