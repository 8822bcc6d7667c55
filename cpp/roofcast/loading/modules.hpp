// A *module* is one file of a program's device code: a fat binary, a cubin or PTX. A program asks about many kernels
// of many modules, so these functions put off nvdisasm, and then run it for many kernels at once.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "roofcast/loading/compiled_kernel.hpp"
#include "roofcast/toolchain/cubin.hpp"

namespace roofcast {

/// Does what `load` does, but makes no code until it is asked for.
std::shared_ptr<const Kernel> load_deferred(const std::string& path, const LoadOptions& options);

/// Gives the kernels their code for this card, from the cache or in a few runs of nvdisasm. It only saves time: a
/// kernel that it leaves out, such as a null one or one that fails, makes its code or its error when asked.
void disassemble_together(std::span<const CompiledKernel* const> kernels, int compute_capability);

/// Returns the symbols of the kernels in the code that the driver would take from the module for this card.
std::vector<std::string> module_kernels(const std::string& path, int compute_capability);

/// Returns the variables of the code that the driver would take from the module for this card, read without nvdisasm.
std::vector<toolchain::Variable> module_variables(const std::string& path, int compute_capability);

}  // namespace roofcast
