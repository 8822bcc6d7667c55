#include "roofcast/job/recorder/kernel_table.hpp"

#include "roofcast/base/error.hpp"
#include "roofcast/base/readable_names.hpp"
#include "roofcast/loading/modules.hpp"

namespace roofcast::recorder {

void KernelTable::make_runnable(Entry& entry) {
  try {
    if (!entry.runnable && entry.code != nullptr)
      entry.runnable = std::make_shared<values::RunnableKernel>(readable_name(entry.code->name), *entry.code);
  } catch (const Error&) {
    entry.code = nullptr;
  }
}

void KernelTable::prepare(std::span<const KnownKernel* const> kernels, bool to_run) {
  std::vector<const CompiledKernel*> compiled;
  std::vector<Entry*> added, not_runnable;
  for (const KnownKernel* kernel : kernels) {
    const auto [entry, is_new] = entries_.try_emplace(kernel);
    if (is_new)
      compiled.push_back(dynamic_cast<const CompiledKernel*>(kernel->kernel.get())), added.push_back(&entry->second);
    if (to_run && !entry->second.runnable) not_runnable.push_back(&entry->second);
  }
  if (!added.empty()) {
    if (progress_) progress_("disassembling kernels");
    disassemble_together(compiled, compute_capability_);
  }
  const auto read = [&](std::size_t index) {
    try {
      added[index]->program = compiled[index]->program(compute_capability_);
      added[index]->steering = sass::steering_of(added[index]->program);
      added[index]->code = &compiled[index]->code(compute_capability_);
    } catch (const Error&) {
      return;  // Its walk meets the same error, and reports it.
    }
  };
  if (!added.empty()) for_each_with_progress(added.size(), read, "reading kernels", progress_);
  if (not_runnable.size() > 1)
    for_each_with_progress(
        not_runnable.size(), [&](std::size_t index) { make_runnable(*not_runnable[index]); }, "reading kernels",
        progress_);
}

const sass::Steering& KernelTable::steering(const KnownKernel& kernel, const values::KernelWork& launch) {
  Entry& entry = entries_.at(&kernel);
  const sass::Steering* steering = &entry.steering;
  // A stored value may have been loaded from what another store wrote.
  for (std::set<int> stores;;) {
    const std::size_t known = stores.size();
    stores.merge(launch.stores_read_by(steering->loads));
    if (stores.size() == known) return *steering;
    if (!entry.by_stores.contains(stores)) entry.by_stores[stores] = sass::steering_of(entry.program, stores);
    steering = &entry.by_stores[stores];
  }
}

std::shared_ptr<values::RunnableKernel> KernelTable::runnable(const KnownKernel& kernel) {
  Entry& entry = entries_.at(&kernel);
  make_runnable(entry);
  return entry.runnable;
}

}  // namespace roofcast::recorder
