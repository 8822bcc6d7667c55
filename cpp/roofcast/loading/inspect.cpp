#include "roofcast/loading/inspect.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "roofcast/base/format.hpp"
#include "roofcast/base/names.hpp"
#include "roofcast/base/target.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/loading/file_findings.hpp"
#include "roofcast/sass/arguments/arguments.hpp"

namespace roofcast {
namespace {

constexpr int default_block_threads = 256;
constexpr std::size_t causes_in_a_message = 5;

[[noreturn]] void fail_with_doubts(const std::string& path, const std::vector<Doubt>& doubts) {
  std::vector<std::string> causes;
  for (std::size_t i = 0; i < std::min(doubts.size(), causes_in_a_message); ++i) causes.push_back(doubts[i].message);
  fail("{}: {}", path, joined(causes, "\n  "));
}

/// Keeps what concerns the kernels that the name matches.
void keep_named(Findings& findings, const std::string& name, const std::string& path) {
  const std::vector<std::string> symbols = findings.names();
  if (symbols.empty()) return;
  std::vector<std::string> matches = matching_kernels(name, symbols);
  if (matches.empty()) matches = {select_kernel(name, symbols, path)};  // This throws, and names the candidates.
  const std::set<std::string> kept(matches.begin(), matches.end());
  std::erase_if(findings.records, [&](const KernelRecord& record) { return !kept.contains(record.name); });
  std::erase_if(findings.doubts, [&](const Doubt& doubt) {
    const bool about_it =
        std::any_of(doubt.kernels.begin(), doubt.kernels.end(), [&](const auto& k) { return kept.contains(k); });
    return !about_it && (!doubt.kernels.empty() || findings.records.empty());
  });
}

KernelOccupancy occupancy_on(const Device& device, const KernelRecord& record, const InspectOptions& options) {
  const int threads =
      options.block ? static_cast<int>(options.block->count()) : record.max_threads.value_or(default_block_threads);
  Resources resources = record.resources();
  resources.dynamic_shared_bytes = options.dynamic_shared_bytes;
  const auto target = parse_target(record.arch);
  const bool exact = target && runs_on(*target, CodeForm::machine_code, device.architecture.compute_capability);
  KernelOccupancy result{record.name,
                         device.name,
                         record.arch,
                         exact,
                         threads,
                         occupancy(device.architecture, threads, resources),
                         why_block_cannot_launch(device.architecture, threads, resources)};
  if (record.max_threads && threads > *record.max_threads) {
    result.occupancy = {};
    result.refusal = formatted("its launch bounds allow {} threads", *record.max_threads);
  }
  return result;
}

std::vector<KernelOccupancy> occupancies_of(const std::vector<KernelRecord>& records, const InspectOptions& options) {
  std::map<std::string, std::vector<KernelRecord>> by_name;
  for (const KernelRecord& record : records) by_name[record.name].push_back(record);
  std::vector<KernelOccupancy> occupancies;
  for (const KernelRecord& first : records) {
    const auto kernel = by_name.extract(first.name);
    if (kernel.empty()) continue;
    for (const Device& device : options.devices) {
      const KernelRecord* record = record_for(kernel.mapped(), first.name, device.architecture.compute_capability);
      if (record != nullptr) occupancies.push_back(occupancy_on(device, *record, options));
    }
  }
  return occupancies;
}

}  // namespace

Inspection inspect(const std::string& path, const InspectOptions& options) {
  if (options.block) sass::check_block_shape(*options.block);
  if (options.dynamic_shared_bytes < 0) fail("dynamic shared memory cannot be negative");
  std::set<int> architectures;
  for (const Device& device : options.devices) architectures.insert(device.architecture.compute_capability);
  Findings findings = file_findings(path, options.load, {architectures.begin(), architectures.end()});
  if (!options.load.name.empty())
    keep_named(findings, findings.instance.empty() ? options.load.name : findings.instance, path);
  if (findings.records.empty() && findings.doubts.empty()) select_kernel("", {}, path);  // This throws.
  if (findings.records.empty()) fail_with_doubts(path, findings.doubts);

  Inspection inspection{path, std::move(findings.records), {}, {}};
  for (KernelRecord& record : inspection.kernels) {
    if (record.parameters || !demangled(record.name).ends_with(')')) continue;
    record.parameters = static_cast<int>(parameter_types(record.name).size());
  }
  inspection.occupancies = occupancies_of(inspection.kernels, options);
  for (const Doubt& doubt : findings.doubts) inspection.warnings.push_back(formatted("{}: {}", path, doubt.message));
  return inspection;
}

}  // namespace roofcast
