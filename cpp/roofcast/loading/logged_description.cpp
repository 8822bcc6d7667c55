#include "roofcast/loading/logged_description.hpp"

#include "roofcast/base/format.hpp"
#include "roofcast/base/names.hpp"
#include "roofcast/base/target.hpp"
#include "roofcast/loading/file_findings.hpp"
#include "roofcast/loading/inspect.hpp"

namespace roofcast {

LoggedDescription::LoggedDescription(std::shared_ptr<const Description> plain, std::vector<KernelRecord> records,
                                     std::vector<std::string> warnings)
    : plain_(std::move(plain)), records_(std::move(records)), warnings_(std::move(warnings)) {
  if (records_.empty()) fail("no resources were found for {}", plain_->name());
  for (const KernelRecord& record : records_) {
    if (!record.registers) fail("the registers of {} are unknown", record.name);
    variants_.push_back(plain_->with_compiled_resources(record.resources(), record.spill_store_bytes.value_or(0),
                                                        record.spill_load_bytes.value_or(0)));
  }
}

Workload LoggedDescription::workload(const Device& device, const Launch& launch) const {
  const int architecture = device.architecture.compute_capability;
  const KernelRecord& record = *record_for(records_, records_.front().name, architecture);
  Workload workload = variants_[&record - records_.data()]->workload(device, launch);
  if (const auto target = parse_target(record.arch); target && target->number != architecture) {
    workload.assumptions.push_back(
        formatted("Registers and spills are those reported for {}; build for sm_{} to have this card's.", record.arch,
                  architecture));
  }
  if (!record.spill_store_bytes && record.stack_bytes != 0) {
    workload.assumptions.emplace_back(
        "The resources do not show spills, so none were counted; a log of ptxas -v has them.");
  }
  workload.assumptions.insert(workload.assumptions.end(), warnings_.begin(), warnings_.end());
  return workload;
}

std::shared_ptr<const Description> with_logged_resources(std::shared_ptr<const Description> description,
                                                         const LoadOptions& options) {
  std::string wanted = options.name;
  if (wanted.empty()) {
    const auto symbols = file_findings(options.resources, {}, {}).names();
    if (!matching_kernels(description->name(), symbols).empty()) wanted = description->name();
    if (symbols.size() > 1) wanted = select_kernel(wanted, symbols, options.resources);
  }
  Inspection inspection = inspect(options.resources, {.load = {.name = wanted}});
  // This throws if the name is ambiguous.
  select_kernel(wanted, Findings{inspection.kernels, {}}.names(), options.resources);
  return std::make_shared<LoggedDescription>(std::move(description), std::move(inspection.kernels),
                                             std::move(inspection.warnings));
}

}  // namespace roofcast
