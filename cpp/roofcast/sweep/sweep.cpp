#include "roofcast/sweep/sweep.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <map>
#include <mutex>
#include <numeric>
#include <optional>
#include <thread>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "roofcast/base/format.hpp"
#include "roofcast/base/hash.hpp"
#include "roofcast/base/parallel.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/description/description.hpp"
#include "roofcast/device/figures.hpp"
#include "roofcast/loading/compiled_kernel.hpp"
#include "roofcast/loading/variants.hpp"
#include "roofcast/model/predict.hpp"
#include "roofcast/sweep/fingerprint.hpp"
#include "roofcast/sweep/roles.hpp"

namespace roofcast {
namespace {

constexpr std::size_t longest_refusal = 2000;

/// These rows need the same build of the kernel.
using Build = std::vector<std::size_t>;

/// A thread takes one task at a time. Its builds are made together, and let go at its end.
using Task = std::vector<Build>;

/// Returns the parameters that no column changes, which formulas may read too.
std::map<std::string, double> fixed_parameters(const SweepRequest& request) {
  std::map<std::string, double> values = request.launch.params;
  if (const auto* description = dynamic_cast<const Description*>(request.kernel.get()))
    values.merge(description->parameters());
  return values;
}

std::vector<std::string> formula_names(const Configurations& configurations,
                                       const std::map<std::string, double>& fixed) {
  std::vector<std::string> names;
  for (const SweepColumn& column : configurations) names.push_back(column.is_text() ? std::string(" ") : column.name);
  for (const auto& [name, value] : fixed) names.push_back(name);
  return names;
}

int small_count(const SweepColumn& column, std::size_t row) {
  const double value = column.numbers[row];
  if (value < 0 || value > 1e6 || value != std::floor(value)) fail("{} cannot be {}", column.name, value);
  return static_cast<int>(value);
}

/// Takes as many as may share a run of the disassembler, but so that all threads get the same number of tasks.
std::size_t variants_per_task(std::size_t builds, std::size_t threads) {
  threads = std::max<std::size_t>(threads, 1);
  const std::size_t tasks = threads * (1 + (builds - 1) / (threads * most_variants_together));
  return 1 + (builds - 1) / tasks;
}

class Sweeper {
 public:
  Sweeper(const SweepRequest& request, Sweep& sweep)
      : request_(request),
        columns_(sweep.configurations),
        outcomes_(sweep.outcomes),
        fixed_(fixed_parameters(request)),
        names_(formula_names(columns_, fixed_)),
        launch_(request.launch, request.formulas, names_),
        roles_(column_roles(request, columns_, launch_, names_)) {}

  [[nodiscard]] std::vector<Task> tasks(std::size_t threads) const {
    constexpr std::size_t wanted_tasks = 256;  // With so many, the threads end together.
    constexpr std::size_t most_rows_per_task = 32;
    const std::size_t rows_per_task = std::clamp<std::size_t>(outcomes_.size() / wanted_tasks, 1, most_rows_per_task);
    std::vector<Build> builds;
    std::map<std::map<std::string, std::string>, std::size_t> build_of_macros;
    for (std::size_t row = 0; row < outcomes_.size(); ++row) {
      const auto macros = macros_of(row);
      const std::size_t build =
          macros.empty() ? row / rows_per_task : build_of_macros.try_emplace(macros, builds.size()).first->second;
      if (build == builds.size()) builds.emplace_back();
      builds[build].push_back(row);
    }
    const std::size_t together = builds_together() ? variants_per_task(builds.size(), threads) : 1;
    std::vector<Task> result;
    for (std::size_t build = 0; build < builds.size(); ++build) {
      if (build % together == 0) result.emplace_back();
      result.back().push_back(std::move(builds[build]));
    }
    return result;
  }

  /// Returns one for each build.
  [[nodiscard]] std::vector<std::shared_ptr<const Kernel>> kernels_of(const Task& task,
                                                                      const std::function<bool()>& stopped) const {
    if (!has(ColumnRole::macro)) return {request_.kernel};
    const auto& compiled = dynamic_cast<const CompiledKernel&>(*request_.kernel);
    std::vector<std::shared_ptr<const Kernel>> kernels;
    for (const Build& build : task) {
      kernels.push_back(std::make_shared<CompiledKernel>(compiled.origin().with_macros(macros_of(build.front())),
                                                         compiled.register_limit()));
    }
    if (kernels.size() == 1) return kernels;
    return build_together(std::move(kernels), request_.device.architecture.compute_capability, stopped);
  }

  void run(std::size_t row, const std::shared_ptr<const Kernel>& kernel) {
    try {
      predict_row(row, kernel);
    } catch (const Error& error) {
      outcomes_[row] = {.seconds = std::numeric_limits<double>::infinity(),
                        .refusal = std::string(std::string_view(error.what()).substr(0, longest_refusal))};
    }
  }

 private:
  [[nodiscard]] bool has(ColumnRole role) const { return std::count(roles_.begin(), roles_.end(), role) > 0; }

  /// Under a register limit, each row is built again.
  [[nodiscard]] bool builds_together() const { return has(ColumnRole::macro) && !has(ColumnRole::register_limit); }

  [[nodiscard]] std::map<std::string, std::string> macros_of(std::size_t row) const {
    std::map<std::string, std::string> macros;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (roles_[i] == ColumnRole::macro) macros[columns_[i].name] = columns_[i].text_at(row);
    }
    return macros;
  }

  [[nodiscard]] Launch launch_of(std::size_t row) const {
    std::vector<Number> values;
    values.reserve(names_.size());
    for (const SweepColumn& column : columns_)
      values.push_back(Number::nearest_kind(column.is_text() ? 0 : column.numbers[row]));
    for (const auto& [name, value] : fixed_) values.push_back(Number::nearest_kind(value));
    return launch_.filled(values);
  }

  void predict_row(std::size_t row, std::shared_ptr<const Kernel> kernel) {
    Launch launch = launch_of(row);
    std::optional<Device> changed;
    std::string figures;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const SweepColumn& column = columns_[i];
      if (roles_[i] == ColumnRole::parameter) launch.params[column.name] = column.numbers[row];
      if (roles_[i] == ColumnRole::carveout) launch.carveout_percent = small_count(column, row);
      if (roles_[i] == ColumnRole::register_limit) kernel = kernel->with_register_limit(small_count(column, row));
      if (kernel == nullptr) fail("max_registers needs source, PTX or a description, which can be built again");
      if (roles_[i] != ColumnRole::figure) continue;
      changed = with_figure(changed.value_or(request_.device), column.name, column.text_at(row));
      figures += column.text_at(row) + ',';
    }
    const Device& device = changed ? *changed : request_.device;
    const Workload workload = kernel->workload(device, launch);
    const std::uint64_t fingerprint = std::max<std::uint64_t>(1, fingerprint_of(workload, hash_bytes(figures)));
    if (copy_twin(fingerprint, row)) return;

    Estimate found = estimate(workload, device, request_.conditions);
    const Resources& resources = workload.resources;
    outcomes_[row] = {found.seconds,
                      std::string(found.bottleneck),
                      found.occupancy.fraction,
                      found.occupancy.blocks_per_sm,
                      resources.registers,
                      resources.static_shared_bytes + resources.dynamic_shared_bytes,
                      fingerprint,
                      std::move(found.refusal),
                      joined(warnings_of(workload, device), " ")};
    const std::scoped_lock lock(mutex_);
    row_of_fingerprint_.try_emplace(fingerprint, row);
  }

  bool copy_twin(std::uint64_t fingerprint, std::size_t row) {
    const std::scoped_lock lock(mutex_);
    const auto twin = row_of_fingerprint_.find(fingerprint);
    if (twin != row_of_fingerprint_.end()) outcomes_[row] = outcomes_[twin->second];
    return twin != row_of_fingerprint_.end();
  }

  const SweepRequest& request_;
  const Configurations& columns_;
  std::vector<SweepOutcome>& outcomes_;
  std::map<std::string, double> fixed_;
  std::vector<std::string> names_;
  LaunchTemplate launch_;
  std::vector<ColumnRole> roles_;
  std::mutex mutex_;
  std::unordered_map<std::uint64_t, std::size_t> row_of_fingerprint_;
};

}  // namespace

Sweep sweep(const SweepRequest& request, Configurations configurations, const SweepControl& control) {
  const std::size_t rows = checked_rows(configurations);
  Sweep result{request.kernel->name(), request.device.title, std::move(configurations),
               std::vector<SweepOutcome>(rows)};
  Sweeper sweeper(request, result);
  const auto tasks = sweeper.tasks(control.threads > 0 ? control.threads : std::thread::hardware_concurrency());
  std::atomic<std::size_t> done{0};
  const auto run_task = [&](std::size_t task, const std::function<bool()>& stopped) {
    const auto kernels = sweeper.kernels_of(tasks[task], stopped);
    for (std::size_t build = 0; build < kernels.size(); ++build) {
      for (const std::size_t row : tasks[task][build]) {
        if (stopped()) return;
        sweeper.run(row, kernels[build]);
        ++done;
      }
    }
  };
  run_in_parallel(tasks.size(), control.threads, run_task, [&] {
    if (control.progress) control.progress(done);
  });
  return result;
}

void check_any_built(const Sweep& sweep) {
  const auto built = [](const SweepOutcome& outcome) { return outcome.fingerprint != 0; };
  if (sweep.outcomes.empty() || std::any_of(sweep.outcomes.begin(), sweep.outcomes.end(), built)) return;
  fail("no configuration could be built; the first gave: {}", sweep.outcomes.front().refusal);
}

std::vector<std::size_t> best_rows(const Sweep& sweep, std::size_t count) {
  std::vector<std::size_t> order(sweep.outcomes.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t row) { return !std::isfinite(sweep.outcomes[row].seconds); });
  const auto rank = [&](std::size_t row) {
    return std::pair(!sweep.outcomes[row].warning.empty(), sweep.outcomes[row].seconds);
  };
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return rank(a) < rank(b); });
  std::vector<std::size_t> best;
  std::unordered_set<std::uint64_t> seen;
  for (const std::size_t row : order) {
    if (best.size() == count) break;
    if (seen.insert(sweep.outcomes[row].fingerprint).second) best.push_back(row);
  }
  return best;
}

}  // namespace roofcast
