#include "roofcast/loading/file_findings.hpp"

#include <algorithm>

#include "roofcast/base/encoding.hpp"
#include "roofcast/base/files.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/listing/listing.hpp"
#include "roofcast/loading/origin.hpp"
#include "roofcast/logs/build_log.hpp"
#include "roofcast/toolchain/file_kind.hpp"
#include "roofcast/toolchain/nvdisasm.hpp"
#include "roofcast/toolchain/ptxas.hpp"

namespace roofcast {
namespace {

/// When no card is named, source is built for the oldest target with all that kernels commonly use.
constexpr int default_source_architecture = 80;

Findings compiled_findings(const toolchain::Compiled& compiled, const toolchain::PtxModule& module) {
  Findings findings = read_build_log(compiled.log);
  for (KernelRecord& record : findings.records) {
    const toolchain::PtxEntry* entry = module.entry(record.name);
    if (entry == nullptr) continue;
    record.parameters = static_cast<int>(entry->parameter_types.size());
    record.max_threads = entry->max_threads;
  }
  for (const std::string& note : compiled.notes) findings.doubts.push_back({note});
  return findings;
}

Findings source_findings(const toolchain::Source& source, const std::string& name, std::vector<int> architectures) {
  if (architectures.empty()) architectures = {default_source_architecture};
  Findings findings;
  for (const int architecture : architectures) {
    const auto [compiled, instance] = name.ends_with('>')
                                          ? compile_kernel(source, name, architecture, 0)
                                          : std::pair(toolchain::compile(source, {architecture}), std::string());
    findings.append(compiled_findings(compiled, toolchain::read_ptx(compiled.ptx, source.path).front()));
    findings.instance = instance;
  }
  return findings;
}

/// PTX names its entries by itself; their resources take ptxas.
Findings module_findings(const toolchain::PtxModule& module, const std::string& path) {
  Findings assembled;
  try {
    assembled = compiled_findings(toolchain::assemble(module, {path, module.target.number}), module);
  } catch (const Error& error) {
    assembled.doubts.push_back({formatted("registers and shared memory are unknown: {}", error.what())});
  }
  Findings findings{{}, assembled.doubts};
  for (const toolchain::PtxEntry& entry : module.entries) {
    const KernelRecord* known = record_for(assembled.records, entry.name, module.target.number);
    KernelRecord& record = findings.records.emplace_back(known != nullptr ? *known : KernelRecord{entry.name});
    record.arch = module.target.name();
    record.parameters = static_cast<int>(entry.parameter_types.size());
  }
  if (module.debug) findings.doubts.push_back({"the PTX is a debug build (-G), so its code is unoptimised"});
  return findings;
}

Findings ptx_findings(const std::vector<toolchain::PtxModule>& modules, const std::string& path,
                      const std::vector<int>& architectures) {
  Findings findings;
  for (const toolchain::PtxModule& module : modules) {
    if (architectures.empty() && !module.entries.empty()) findings.append(module_findings(module, path));
    for (const int architecture : architectures) {
      const auto is_chosen = [&](const std::string& name) {
        return toolchain::choose_module(modules, name, architecture) == &module;
      };
      if (std::none_of(module.entries.begin(), module.entries.end(), [&](const auto& e) { return is_chosen(e.name); }))
        continue;
      Findings assembled = compiled_findings(toolchain::assemble(module, {path, architecture}), module);
      std::erase_if(assembled.records, [&](const KernelRecord& record) { return !is_chosen(record.name); });
      findings.append(assembled);
    }
  }
  return findings;
}

Findings listing_findings(std::string_view text) {
  Findings findings;
  for (const std::string_view listing : split_listings(text)) {
    for (const KernelCode& code : read_kernels(listing)) {
      const int max_threads = code.required_block ? static_cast<int>(code.required_block->count()) : code.max_threads;
      findings.records.push_back({code.name, code.target, code.resources.registers, code.resources.static_shared_bytes,
                                  code.resources.local_bytes, std::nullopt, std::nullopt, code.resources.barriers,
                                  static_cast<int>(code.parameters.size()),
                                  max_threads > 0 ? std::optional(max_threads) : std::nullopt});
    }
  }
  if (findings.records.empty())
    findings.doubts.push_back({"it shows no kernel; a disassembly is what `nvdisasm -hex` prints"});
  return findings;
}

Findings binary_findings(const toolchain::Binary& binary, const std::vector<int>& architectures) {
  Findings findings = read_build_log(binary.resource_usage());
  if (!findings.records.empty()) return findings;
  std::vector<toolchain::PtxModule> modules;
  for (const CodeTarget target : binary.ptx_targets()) {
    for (toolchain::PtxModule& module : binary.ptx(target)) modules.push_back(std::move(module));
  }
  findings.append(ptx_findings(modules, binary.name(), architectures));
  return findings;
}

}  // namespace

Findings file_findings(const std::string& path, const LoadOptions& options,
                       const std::vector<int>& compute_capabilities) {
  using toolchain::FileKind;
  toolchain::Classified file = toolchain::classify_file(path);
  switch (file.kind) {
    case FileKind::source:
      return source_findings(make_source(std::move(file.bytes), path, options), options.name, compute_capabilities);
    case FileKind::ptx:
      return ptx_findings(toolchain::read_ptx(file.bytes, path), path, compute_capabilities);
    case FileKind::cubin:
      return listing_findings(toolchain::disassemble_all(file.bytes, path));
    case FileKind::disassembly:
      return listing_findings(file.bytes);
    case FileKind::binary:
      return binary_findings(toolchain::Binary(path), compute_capabilities);
    case FileKind::description:
      fail("{} is a description, whose resources depend on its parameters; `roofcast predict` shows them", path);
    default:
      Findings findings = read_build_log(utf8_text(read_file(path, max_log_bytes)));
      if (findings.records.empty() && findings.doubts.empty()) {
        findings.doubts.push_back(
            {"no resource lines were found; build with -Xptxas -v, and keep standard error in the log"});
      }
      return findings;
  }
}

}  // namespace roofcast
