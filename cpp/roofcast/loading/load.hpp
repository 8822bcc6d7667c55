// The loading folder turns a file of any kind into a Kernel. A description goes to its own front end. All else becomes
// a CompiledKernel, whose CodeOrigin (source, PTX, a binary, or a listing that cannot be made again) gives the listing
// for each card. `inspect` takes the same files, and build logs, only as far as each kernel's resources.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "roofcast/workload/kernel.hpp"

namespace roofcast {

struct LoadOptions {
  /// The name is mangled, demangled or as in "k<float,128>". It may be empty if the file has one kernel.
  std::string name{};
  std::map<std::string, std::string> defines{};  ///< An empty value is a bare -DNAME, and a blank is -DNAME=.
  std::vector<std::string> include_dirs{};
  std::vector<std::string> nvcc_options{};  ///< One may hold several flags. `defines` replace their macros.
  std::string resources{};  ///< It names a build log or binary that gives a description its registers and spills.
};

/// Reads CUDA source, PTX, a cubin, an object file, executable or library, a saved disassembly, or a description.
std::shared_ptr<const Kernel> load(const std::string& path, const LoadOptions& options = {});

/// Loads contents from memory. Their kind shows in the bytes; `file_name` names them in messages and source lines.
std::shared_ptr<const Kernel> load_contents(std::string bytes, const LoadOptions& options = {},
                                            const std::string& file_name = "kernel.cu");

/// Returns a compiled kernel's machine code for these compute capabilities, as a text that loads without NVIDIA's
/// tools. With none given, it takes the architecture that the kernel's file was made for.
std::string disassembly(const Kernel& kernel, const std::vector<int>& compute_capabilities);

/// Returns a loaded kernel as bytes from which `unpack` rebuilds it, also on a machine that lacks its files.
std::string pack(const Kernel& kernel);
std::shared_ptr<const Kernel> unpack(std::string_view bytes);

}  // namespace roofcast
