#include "roofcast/job/recorder/code_store.hpp"

#include "roofcast/analysis/occupancy.hpp"
#include "roofcast/base/files.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/loading/modules.hpp"

namespace roofcast::recorder {

std::string CodeStore::add_module(std::string_view image) const {
  const char* ending = toolchain::is_cubin(image)              ? ".cubin"
                       : image.starts_with("\x50\xED\x55\xBA") ? ".fatbin"
                                                               : ".ptx";
  return folder_.write(toolchain::digest(image) + ending, image);
}

/// Libraries choose their tuning by what the code was compiled for, which for PTX is not what it is assembled for.
int CodeStore::target_of(const std::string& file, int code_target) {
  if (file.ends_with(".cubin")) return code_target;
  const auto [known, added] = targets_.try_emplace(file, code_target);
  if (!added) return known->second;
  if (file.ends_with(".ptx")) return known->second = toolchain::read_ptx(read_file(file), file).front().target.number;
  const toolchain::Binary binary(file);
  const int card = architecture_.compute_capability;
  for (const toolchain::Binary::Image& image : binary.images()) {
    if (runs_on(image.target, CodeForm::machine_code, card)) return code_target;
  }
  if (const auto ptx = best_target(binary.ptx_targets(), CodeForm::ptx, card)) known->second = ptx->number;
  return known->second;
}

bool CodeStore::calls_printf(const KnownKernel& known) const {
  const auto cubin =
      dynamic_cast<const CompiledKernel&>(*known.kernel).origin().cubin(architecture_.compute_capability, 0);
  return !cubin || contains(cubin->bytes, "vprintf");
}

void CodeStore::describe(KnownKernel& known) {
  known.kernel = load_deferred(known.file, {known.symbol});
  const auto& compiled = dynamic_cast<const CompiledKernel&>(*known.kernel);
  const KernelCode code = compiled.attributes(architecture_.compute_capability);
  int threads = code.required_block    ? static_cast<int>(code.required_block->count())
                : code.max_threads > 0 ? code.max_threads
                                       : architecture_.threads_per_block;
  while (threads > warp_size && blocks_per_sm(architecture_, threads, code.resources) == 0) threads -= warp_size;
  known.resources = code.resources;
  for (const Parameter& parameter : code.parameters) {
    known.parameters.push_back({parameter.offset_bytes - code.parameters.front().offset_bytes, parameter.bytes});
    known.parameter_offsets_bytes.push_back(parameter.offset_bytes);
  }
  known.facts = {true,
                 code.resources.registers,
                 threads,
                 target_of(known.file, code.architecture),
                 code.resources.static_shared_bytes,
                 code.resources.local_bytes,
                 code.cluster.value_or(Dim3{0, 0, 0}),
                 static_cast<int>(known.parameters.size()),
                 calls_printf(known),
                 code.architecture};
}

std::vector<std::string> CodeStore::symbols(const std::string& file) const {
  try {
    return module_kernels(file, architecture_.compute_capability);
  } catch (const Error&) {
    return {};  // The card has no code in this module.
  }
}

const KnownKernel& CodeStore::kernel(const std::string& file, const std::string& symbol) {
  const auto [known, added] = kernels_.try_emplace({file, symbol}, KnownKernel{file, symbol});
  try {
    if (added) describe(known->second);
  } catch (const Error& error) {
    const std::string_view text = error.what();
    known->second.failure =
        contains(text, file) ? formatted("{}the program{}", before(text, file), after(text, file)) : std::string(text);
  }
  return known->second;
}

}  // namespace roofcast::recorder
