#include "roofcast/loading/compiled_kernel.hpp"

#include "roofcast/base/format.hpp"
#include "roofcast/base/readable_names.hpp"
#include "roofcast/base/units.hpp"
#include "roofcast/listing/listing.hpp"
#include "roofcast/sass/arguments/arguments.hpp"
#include "roofcast/sass/walk.hpp"

namespace roofcast {
namespace {

/// What the user's own build or launch needs for this much shared memory, which the prediction takes for granted.
std::string shared_memory_note(const Resources& resources, const Architecture& architecture, bool built_here) {
  const std::int64_t total_bytes = resources.static_shared_bytes + resources.dynamic_shared_bytes;
  const std::int64_t limit_bytes = architecture.shared_per_block_bytes;
  const auto limit = [&] { return format_bytes(static_cast<double>(limit_bytes)); };
  if (resources.static_shared_bytes > limit_bytes && built_here) {
    return formatted("Over {0} of static shared memory builds only for sm_{1}a, as here: -arch=sm_{1} refuses it.",
                     limit(), architecture.compute_capability);
  }
  if (resources.dynamic_shared_bytes == 0 || total_bytes <= limit_bytes) return {};
  return formatted(
      "Over {} of shared memory launches only after cudaFuncSetAttribute(kernel, "
      "cudaFuncAttributeMaxDynamicSharedMemorySize, {}).",
      limit(), resources.dynamic_shared_bytes);
}

}  // namespace

struct CompiledKernel::Built {
  explicit Built(std::string text) : listing(std::move(text)) {
    const auto symbols = kernel_names(listing);
    if (symbols.size() != 1) fail("a kernel's listing must hold that kernel alone");
    code = read_kernel(listing, symbols.front());
    name = readable_name(code.name);
    program = sass::decode(code);
  }

  std::string listing;
  KernelCode code;
  std::string name;
  sass::Program program;
};

CompiledKernel::CompiledKernel(OriginPointer origin, int register_limit, const Listings& listings)
    : origin_(std::move(origin)), register_limit_(register_limit) {
  for (const auto& [architecture, text] : listings) built_[architecture] = std::make_shared<const Built>(text);
  const auto own = origin_->own_architecture();
  if (own && listings.empty() && register_limit == 0) built(*own);
}

Workload CompiledKernel::workload(const Device& device, const Launch& launch) const {
  const auto kernel = built(device.architecture.compute_capability);
  const sass::BoundLaunch bound = sass::bind(kernel->code, launch);
  Workload workload = sass::walk(kernel->program, bound);
  workload.kernel = kernel->name;
  workload.resources.dynamic_shared_bytes = bound.dynamic_shared_bytes;
  workload.resources.carveout_percent = launch.carveout_percent;
  auto& assumptions = workload.assumptions;
  assumptions.insert(assumptions.begin(), bound.assumptions.begin(), bound.assumptions.end());
  assumptions.insert(assumptions.begin(), kernel->code.notes.begin(), kernel->code.notes.end());
  const std::string note = shared_memory_note(workload.resources, device.architecture, origin_->can_rebuild());
  if (!note.empty()) assumptions.insert(assumptions.begin(), note);
  return workload;
}

std::shared_ptr<const Kernel> CompiledKernel::with_register_limit(int registers) const {
  constexpr int most_registers = 255;
  if (registers < 1 || registers > most_registers)
    fail("a register limit lies between 1 and {}, not {}", most_registers, registers);
  if (!origin_->can_rebuild()) return nullptr;
  const std::lock_guard lock(mutex_);
  auto& kernel = limited_[registers];
  if (!kernel) kernel = std::make_shared<const CompiledKernel>(origin_, registers);
  return kernel;
}

std::string CompiledKernel::listing(int compute_capability) const { return built(compute_capability)->listing; }

const KernelCode& CompiledKernel::code(int compute_capability) const { return built(compute_capability)->code; }

CompiledKernel::Listings CompiledKernel::listings_so_far() const {
  const std::lock_guard lock(mutex_);
  Listings listings;
  for (const auto& [architecture, kernel] : built_) listings[architecture] = kernel->listing;
  return listings;
}

std::shared_ptr<const CompiledKernel::Built> CompiledKernel::built(int compute_capability) const {
  const auto find = [&]() -> std::shared_ptr<const Built> {
    const std::lock_guard lock(mutex_);
    const auto found = built_.find(compute_capability);
    return found != built_.end() ? found->second : nullptr;
  };
  if (auto kernel = find()) return kernel;
  const std::lock_guard one_builder(building_);
  if (auto kernel = find()) return kernel;
  auto kernel = std::make_shared<const Built>(origin_->listing(compute_capability, register_limit_));
  const std::lock_guard lock(mutex_);
  return built_[compute_capability] = std::move(kernel);
}

}  // namespace roofcast
