#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "roofcast/toolchain/nvcc.hpp"

namespace roofcast::toolchain {

/// An instantiated template shows its mangled name through this variable.
inline constexpr std::string_view instance_variable = "roofcast_instance";

/// Writes the source into `scratch`, and returns the command that reads it, still without a phase or an output.
Command nvcc_command(const Source& source, const std::string& instance, const ScratchFolder& scratch);

/// Returns the headers that preprocessed source came from, by its line markers. Asking nvcc for them would preprocess
/// it twice.
std::vector<std::string> files_entered(std::string_view preprocessed);

}  // namespace roofcast::toolchain
