#pragma once

#include <string>
#include <string_view>

#include "roofcast/sass/arguments/bound_launch.hpp"
#include "roofcast/sass/decode/decoded_kernel.hpp"

// These functions fill the constant banks as the driver does for a launch.
namespace roofcast::sass {

inline constexpr int constant_bank_count = 32;
inline constexpr int variable_bank = 3;  ///< It holds __constant__ variables.
inline constexpr int symbol_bank = 4;    ///< It holds the addresses of __device__ variables and functions.
/// The workspace of a cooperative launch holds its own size and the counter of grid.sync().
inline constexpr i64 grid_workspace_bytes = 8;

/// Returns the size of a thread's local memory, with room for the functions that the kernel calls.
i64 stack_bytes(const DecodedKernel& kernel);

/// Returns the offset in bank 0 of the generic address of the parameters.
int parameter_pointer_offset(int architecture);

/// Returns the offset in bank 0 of the generic address of the __constant__ variables.
int constant_pointer_offset(int architecture);

/// Fills bank 0. Of the launch, only the shape and the parameters are read.
std::string parameter_bank(const DecodedKernel& kernel, const BoundLaunch& launch, u64 grid_workspace);

/// These ignore what would lie outside a bank.
void write_bytes(std::string& bank, i64 offset, std::string_view bytes);
void write_number(std::string& bank, i64 offset, u64 value, int bytes);

}  // namespace roofcast::sass
