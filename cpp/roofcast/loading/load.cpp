#include "roofcast/loading/load.hpp"

#include <algorithm>
#include <filesystem>

#include "roofcast/base/format.hpp"
#include "roofcast/base/names.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/description/description.hpp"
#include "roofcast/listing/listing.hpp"
#include "roofcast/loading/compiled_kernel.hpp"
#include "roofcast/loading/logged_description.hpp"
#include "roofcast/loading/modules.hpp"
#include "roofcast/toolchain/file_kind.hpp"

namespace roofcast {
namespace {

using toolchain::FileKind;

/// An option that would change nothing is a mistake worth telling.
void check_options_apply(FileKind kind, const LoadOptions& options, const std::string& path) {
  const bool compiles = !options.defines.empty() || !options.include_dirs.empty() || !options.nvcc_options.empty();
  if (compiles && kind != FileKind::source) {
    fail("macros, include folders and nvcc options apply only to CUDA source, and {} is {}", path,
         kind == FileKind::description ? "a description, which takes parameters" : "compiled already");
  }
  if (!options.resources.empty() && kind != FileKind::description) {
    fail("resources from a log apply only to a description; those of {} come from its machine code", path);
  }
}

std::shared_ptr<const Kernel> load_described(std::string_view text, const std::string& path,
                                             const LoadOptions& options) {
  auto description = parse_description(text, path);
  if (!options.resources.empty()) return with_logged_resources(std::move(description), options);
  // This throws if the name is another.
  if (!options.name.empty()) select_kernel(options.name, {description->name()}, path);
  return description;
}

OriginPointer origin_of(toolchain::Classified file, const std::string& path, const LoadOptions& options) {
  switch (file.kind) {
    case FileKind::source:
      return source_origin(make_source(std::move(file.bytes), path, options), options.name);
    case FileKind::ptx:
      return ptx_origin(std::move(file.bytes), path, options.name);
    case FileKind::cubin:
      return cubin_origin(file.bytes, path, options.name);
    case FileKind::binary:
      return binary_origin(file.bytes.empty() ? toolchain::Binary(path) : toolchain::Binary(file.bytes, path),
                           options.name);
    case FileKind::disassembly:
      return disassembly_origin(file.bytes, path, options.name);
    default:
      fail(
          "{} is no kernel: give CUDA source (.cu), PTX, a cubin, a binary, a disassembly (.sass) or a description "
          "(.toml). A build log is read by `roofcast inspect`, and by --resources for a description",
          path);
  }
}

std::shared_ptr<const Kernel> load_any(toolchain::Classified file, const std::string& path,
                                       const LoadOptions& options) {
  if (file.kind != FileKind::other_text) check_options_apply(file.kind, options, path);
  if (file.kind == FileKind::description) return load_described(file.bytes, path, options);
  return std::make_shared<const CompiledKernel>(origin_of(std::move(file), path, options));
}

/// Makes the code that a file was built for at once, so that a bad file fails when it is loaded.
std::shared_ptr<const Kernel> with_own_code(std::shared_ptr<const Kernel> kernel) {
  const auto* compiled = dynamic_cast<const CompiledKernel*>(kernel.get());
  if (const auto own = compiled != nullptr ? compiled->origin().own_architecture() : std::nullopt)
    static_cast<void>(compiled->code(*own));
  return kernel;
}

/// Makes paths relative to the current folder, so that a saved listing finds its sources in any checkout.
std::string with_relative_paths(std::string_view listing) {
  std::error_code ignored;
  const std::string here = '"' + std::filesystem::current_path(ignored).string() + '/';
  std::string result;
  for (; here.size() > 2 && contains(listing, here); listing = after(listing, here)) {
    result.append(before(listing, here)).append("\"");
  }
  return result.append(listing);
}

}  // namespace

std::shared_ptr<const Kernel> load(const std::string& path, const LoadOptions& options) {
  return with_own_code(load_deferred(path, options));
}

std::shared_ptr<const Kernel> load_deferred(const std::string& path, const LoadOptions& options) {
  return load_any(toolchain::classify_file(path), path, options);
}

std::shared_ptr<const Kernel> load_contents(std::string bytes, const LoadOptions& options,
                                            const std::string& file_name) {
  return with_own_code(load_any(toolchain::classify(std::move(bytes), file_name), file_name, options));
}

std::string disassembly(const Kernel& kernel, const std::vector<int>& compute_capabilities) {
  const auto* compiled = dynamic_cast<const CompiledKernel*>(&kernel);
  if (compiled == nullptr) fail("{} is a description, which has no machine code", kernel.name());
  std::vector<int> architectures = compute_capabilities;
  if (const auto own = compiled->origin().own_architecture(); own && architectures.empty()) architectures = {*own};
  if (architectures.empty()) fail("name the cards to disassemble {} for", kernel.name());
  std::vector<std::string> listings;
  for (const int architecture : architectures) {
    std::string listing = with_relative_paths(compiled->listing(architecture));
    if (std::find(listings.begin(), listings.end(), listing) == listings.end()) listings.push_back(std::move(listing));
  }
  return join_listings(listings);
}

}  // namespace roofcast
