#pragma once

#include <string>

#include "roofcast/listing/kernel_code.hpp"
#include "roofcast/sass/arguments/bound_launch.hpp"
#include "roofcast/workload/launch.hpp"

namespace roofcast::sass {

/// The blocks of a cooperative launch count themselves at a grid barrier in the buffer of this name.
inline constexpr const char* grid_barrier_buffer = "grid barrier";

/// Checks the launch's shape and arguments against the kernel, and lays the arguments out. See docs/kernels.md.
BoundLaunch bind(const KernelCode& code, const Launch& launch);

/// Throws if no card can launch such a block.
void check_block_shape(const Dim3& block);

/// Gives a text such as "scale(float* x, int n)", with sizes in place of types that are unknown.
std::string signature(const KernelCode& code);

}  // namespace roofcast::sass
