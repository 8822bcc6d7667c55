#include "roofcast/loading/modules.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "roofcast/base/error.hpp"
#include "roofcast/base/parallel.hpp"
#include "roofcast/toolchain/file_kind.hpp"
#include "roofcast/toolchain/nvdisasm.hpp"
#include "roofcast/toolchain/ptxas.hpp"

namespace roofcast {
namespace {

template <class Work>
void ignoring_errors(const Work& work) {
  try {
    work();
  } catch (const Error&) {
    return;  // The kernel meets the same error when its code is asked for.
  }
}

/// Collects kernels that wait for their listings, and holds each distinct cubin once.
class WaitingKernels {
 public:
  explicit WaitingKernels(int compute_capability) : compute_capability_(compute_capability) {}

  void add(const CompiledKernel& kernel) {
    constexpr std::size_t most_held_bytes = 256 << 20;
    auto cubin = kernel.origin().cubin(compute_capability_, kernel.register_limit());
    if (!cubin) return;
    const auto [held, is_new] = cubins_.try_emplace(std::move(cubin->bytes), parts_.size());
    if (is_new) parts_.push_back({held->first, {}, cubin->place});
    held_bytes_ += is_new ? held->first.size() : 0;
    std::vector<std::string>& symbols = parts_[held->second].kernels;
    waiting_.push_back({&kernel, held->second, symbols.size(), std::move(cubin->remarks)});
    symbols.push_back(std::move(cubin->symbol));
    if (held_bytes_ > most_held_bytes) disassemble();
  }

  void disassemble() {
    const WaitingKernels all = std::exchange(*this, WaitingKernels(compute_capability_));
    const std::vector<std::vector<std::string>> listings = toolchain::disassemble_parts(all.parts_);
    const auto adopt = [&](std::size_t index, const auto& /*stopped*/) {
      const Waiting& each = all.waiting_[index];
      const std::string& listing = listings[each.part][each.index_in_part];
      if (listing.empty()) return;
      ignoring_errors([&] { each.kernel->adopt_listing(compute_capability_, listing + each.remarks); });
    };
    run_in_parallel(all.waiting_.size(), 0, adopt, [] {});
  }

 private:
  struct Waiting {
    const CompiledKernel* kernel;
    std::size_t part;
    std::size_t index_in_part;
    std::string remarks;
  };

  int compute_capability_;
  std::map<std::string, std::size_t> cubins_;  ///< Each has the index of its part, which views its bytes.
  std::size_t held_bytes_ = 0;
  std::vector<toolchain::CubinPart> parts_;
  std::vector<Waiting> waiting_;
};

std::vector<std::string> assembled_cubins(const std::vector<toolchain::PtxModule>& modules, const std::string& path,
                                          int compute_capability) {
  std::vector<std::string> cubins;
  cubins.reserve(modules.size());
  for (const toolchain::PtxModule& module : modules)
    cubins.push_back(toolchain::assemble(module, {path, compute_capability}).cubin);
  return cubins;
}

std::vector<std::string> cubins_for_card(const std::string& path, int compute_capability) {
  toolchain::Classified file = toolchain::classify_file(path);
  if (file.kind == toolchain::FileKind::cubin) return {std::move(file.bytes)};
  if (file.kind != toolchain::FileKind::binary)
    return assembled_cubins(toolchain::read_ptx(file.bytes, path), path, compute_capability);
  const toolchain::Binary binary(path);
  std::vector<CodeTarget> targets;
  for (const toolchain::Binary::Image& image : binary.images()) targets.push_back(image.target);
  const auto best = best_target(targets, CodeForm::machine_code, compute_capability);
  if (const auto ptx = best_target(binary.ptx_targets(), CodeForm::ptx, compute_capability); ptx && !best)
    return assembled_cubins(binary.ptx(*ptx), path, compute_capability);
  std::vector<std::string> cubins;
  for (const toolchain::Binary::Image& image : binary.images()) {
    if (image.target == best) cubins.push_back(binary.cubin(image));
  }
  return cubins;
}

}  // namespace

void disassemble_together(std::span<const CompiledKernel* const> kernels, int compute_capability) {
  WaitingKernels waiting(compute_capability);
  std::set<const CompiledKernel*> seen{nullptr};
  for (const CompiledKernel* kernel : kernels) {
    if (seen.insert(kernel).second && !kernel->has_listing(compute_capability))
      ignoring_errors([&] { waiting.add(*kernel); });
  }
  ignoring_errors([&] { waiting.disassemble(); });
}

std::vector<std::string> module_kernels(const std::string& path, int compute_capability) {
  std::vector<std::string> kernels;
  for (const std::string& cubin : cubins_for_card(path, compute_capability)) {
    for (std::string& kernel : toolchain::cubin_kernels(cubin, path)) kernels.push_back(std::move(kernel));
  }
  return kernels;
}

std::vector<toolchain::Variable> module_variables(const std::string& path, int compute_capability) {
  std::vector<toolchain::Variable> variables;
  for (const std::string& cubin : cubins_for_card(path, compute_capability)) {
    for (toolchain::Variable& variable : toolchain::cubin_variables(cubin, path))
      variables.push_back(std::move(variable));
  }
  return variables;
}

}  // namespace roofcast
