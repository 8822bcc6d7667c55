#include "roofcast/loading/compiled_kernel.hpp"

#include <algorithm>

#include "roofcast/analysis/occupancy.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/base/readable_names.hpp"
#include "roofcast/base/units.hpp"
#include "roofcast/listing/listing.hpp"
#include "roofcast/sass/arguments/arguments.hpp"
#include "roofcast/sass/walk.hpp"
#include "roofcast/toolchain/cubin.hpp"

namespace roofcast {
namespace {

/// Says what the user's own build or launch needs for this much shared memory, which the prediction takes for granted.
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

/// Blocks that wait for the whole grid must all be resident, so the driver refuses a larger cooperative launch.
void check_grid_barrier(Workload& workload, const Device& device, bool recorded) {
  const auto is_barrier = [&](const Access& access) {
    return access.buffer >= 0 && workload.buffers[access.buffer].name == sass::grid_barrier_buffer;
  };
  const auto has_barrier = [&](const BlockClass& block) { return std::ranges::any_of(block.accesses, is_barrier); };
  if (std::ranges::none_of(workload.classes, has_barrier)) return;
  const std::int64_t resident =
      std::int64_t{device.sm_count} * blocks_per_sm(device.architecture, workload.block.count(), workload.resources);
  if (resident == 0 || workload.grid.count() <= resident) return;  // The model says why no block fits.
  const std::string cause = formatted(
      "{} has a grid barrier, so it needs a cooperative launch with all its blocks resident, and the {} holds {} of "
      "them",
      workload.kernel, device.title, resident);
  if (!recorded) fail("a grid of {} blocks cannot launch: {}", workload.grid.count(), cause);
  // A program sizes such a grid by the card that it was recorded on, and would choose another here.
  workload.warnings.push_back(formatted("{}, not {}; record the program on this card.", cause, workload.grid.count()));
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
  for (const auto& [architecture, text] : listings) adopt_listing(architecture, text);
}

Workload CompiledKernel::workload(const Device& device, const Launch& launch) const {
  const auto kernel = built(device.architecture.compute_capability);
  const sass::BoundLaunch bound = sass::bind(kernel->code, launch);
  Workload workload = sass::walk(kernel->program, bound);
  workload.kernel = kernel->name;
  workload.resources.dynamic_shared_bytes = bound.dynamic_shared_bytes;
  workload.resources.carveout_percent = launch.carveout_percent;
  check_grid_barrier(workload, device, launch.laid_out != nullptr);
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

const sass::Program& CompiledKernel::program(int compute_capability) const {
  return built(compute_capability)->program;
}

const KernelCode& CompiledKernel::code(int compute_capability) const { return built(compute_capability)->code; }

KernelCode CompiledKernel::attributes(int compute_capability) const {
  if (const auto cubin = origin_->cubin(compute_capability, register_limit_)) {
    if (auto found = toolchain::cubin_kernel_attributes(cubin->bytes, cubin->symbol, cubin->place)) return *found;
  }
  return code(compute_capability);
}

bool CompiledKernel::has_listing(int compute_capability) const {
  const std::lock_guard lock(mutex_);
  return built_.contains(compute_capability);
}

void CompiledKernel::adopt_listing(int compute_capability, std::string listing) const {
  auto kernel = std::make_shared<const Built>(std::move(listing));
  const std::lock_guard lock(mutex_);
  built_.try_emplace(compute_capability, std::move(kernel));
}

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
  adopt_listing(compute_capability, origin_->listing(compute_capability, register_limit_));
  return find();
}

}  // namespace roofcast
