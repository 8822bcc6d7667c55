#include "roofcast/loading/variants.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "roofcast/base/error.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/loading/compiled_kernel.hpp"
#include "roofcast/loading/source_origin.hpp"
#include "roofcast/toolchain/merged_ptx.hpp"
#include "roofcast/toolchain/nvdisasm.hpp"
#include "roofcast/toolchain/tools.hpp"

namespace roofcast {
namespace {

struct Variant {
  std::size_t index = 0;  ///< It indexes the kernels.
  const SourceOrigin* origin = nullptr;
  toolchain::CompileRequest request;
  std::string suffix;
  toolchain::Compiled compiled{};  ///< It is compiled only as far as PTX.
  std::string symbol{};
  toolchain::Fields key{};
  std::string own_ptx{};
  std::string listing{};  ///< If it is empty, the variant is built alone when it is needed.
};

/// The variants must have `common_ptx` in common. Those that ptxas refuses by name are left to fail alone.
void finish_together(const std::string& common_ptx, std::vector<Variant*> group) {
  while (!group.empty()) {
    std::string ptx = common_ptx;
    for (const Variant* variant : group) ptx += variant->own_ptx;
    const toolchain::Source& source = group.front()->origin->source();
    try {
      std::vector<std::string> symbols;
      symbols.reserve(group.size());
      for (const Variant* variant : group) symbols.push_back(variant->symbol + variant->suffix);
      const std::vector<std::string> listings = toolchain::disassemble_kernels(
          toolchain::finish_compiling(ptx, source, group.front()->request), symbols, source.path);
      for (std::size_t i = 0; i < group.size(); ++i) {
        group[i]->listing = toolchain::without_suffix(listings[i], group[i]->suffix);
        toolchain::cache_store(group[i]->key, {group[i]->listing});
      }
      return;
    } catch (const Error& error) {
      const auto is_named = [&](const Variant* variant) { return contains(error.what(), variant->suffix); };
      if (std::erase_if(group, is_named) == 0) return;
    }
  }
}

/// Compiles the variant to PTX, and returns the part of that which it can share; nothing if it has no need to.
std::string compile_to_ptx(Variant& variant) {
  try {
    std::tie(variant.compiled, variant.symbol) = variant.origin->compiled(variant.request);
  } catch (const Error&) {
    return {};
  }
  if (!variant.compiled.cubin.empty()) return {};
  variant.key = toolchain::finishing_key(variant.compiled.ptx, variant.origin->source(), variant.request);
  variant.key.insert(variant.key.end(), {toolchain::tool_stamp("nvdisasm"), variant.symbol});
  if (auto found = toolchain::cache_lookup(variant.key); found && found->size() == 1) {
    variant.listing = std::move(found->front());
    return {};
  }
  toolchain::SortedPtx sorted = toolchain::sort_ptx(variant.compiled.ptx);
  variant.own_ptx = toolchain::renamed_part(sorted, variant.suffix);
  return std::move(sorted.common);
}

/// Relocatable and debug code describe the whole module, so merging would change them.
bool can_merge(const toolchain::Source& source) {
  return std::none_of(source.options.begin(), source.options.end(), [](const std::string& option) {
    return option.starts_with("-rdc") || option.starts_with("--relocatable") || option == "-G" ||
           option == "--device-debug";
  });
}

}  // namespace

std::vector<std::shared_ptr<const Kernel>> build_together(std::vector<std::shared_ptr<const Kernel>> kernels,
                                                          int compute_capability,
                                                          const std::function<bool()>& stopped) {
  std::vector<Variant> variants;
  variants.reserve(kernels.size());
  // They are grouped by their common PTX, options and register limit.
  std::map<std::tuple<std::string, std::vector<std::string>, int>, std::vector<Variant*>> groups;
  for (std::size_t index = 0; index < kernels.size() && kernels.size() > 1; ++index) {
    if (stopped && stopped()) return kernels;
    const auto* kernel = dynamic_cast<const CompiledKernel*>(kernels[index].get());
    const auto* origin = kernel == nullptr ? nullptr : dynamic_cast<const SourceOrigin*>(&kernel->origin());
    if (origin == nullptr || !can_merge(origin->source()) || kernel->listings_so_far().contains(compute_capability))
      continue;
    const toolchain::CompileRequest request{
        .compute_capability = compute_capability, .register_limit = kernel->register_limit(), .ptx_suffices = true};
    Variant& variant = variants.emplace_back(Variant{index, origin, request, toolchain::variant_suffix(index)});
    if (std::string common_ptx = compile_to_ptx(variant); !common_ptx.empty())
      groups[{std::move(common_ptx), origin->source().options, request.register_limit}].push_back(&variant);
  }
  for (const auto& [common, group] : groups) {
    if (!stopped || !stopped()) finish_together(std::get<std::string>(common), group);
  }

  for (const Variant& variant : variants) {
    if (variant.listing.empty()) continue;
    const CompiledKernel::Listings listings{
        {compute_capability, variant.listing + variant.origin->remarks(variant.compiled, variant.symbol)}};
    try {
      kernels[variant.index] = std::make_shared<const CompiledKernel>(variant.origin->with_macros({}),
                                                                      variant.request.register_limit, listings);
    } catch (const Error&) {
      continue;  // Its code cannot be decoded, which it will say for itself.
    }
  }
  return kernels;
}

}  // namespace roofcast
