#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "roofcast/listing/kernel_code.hpp"

// A *listing* is the output of `nvdisasm -hex` for one cubin, with or without line information. Its *sections* hold
// each function's instructions, attributes and variables, which are read into a kernel's *code*. *Remarks* are lines
// that roofcast adds to it.
namespace roofcast {

/// Returns the listing of each cubin in a saved disassembly. Throws if the file is of a newer format, or is cut off.
std::vector<std::string_view> split_listings(std::string_view text);

/// Makes a saved disassembly of these listings.
std::string join_listings(const std::vector<std::string>& listings);

/// Returns a name such as "sm_90a".
std::string listing_target(std::string_view listing);

/// Returns the mangled names of the kernels, without the device functions.
std::vector<std::string> kernel_names(std::string_view listing);

KernelCode read_kernel(std::string_view listing, const std::string& name);
std::vector<KernelCode> read_kernels(std::string_view listing);

/// Keeps only what read_kernel needs for this kernel.
std::string extract_kernel(std::string_view listing, const std::string& name);

/// Returns the listing of each part of a merged cubin, whose names end in that part's tag. The tags are taken off.
std::vector<std::string> split_by_tags(std::string_view listing, const std::vector<std::string>& tags);

/// Numbers the labels of instructions from 0 in their order, so that they do not depend on what else nvdisasm printed.
std::string with_dense_labels(std::string_view listing);

/// These return lines to add to a listing, for what the compiler knew and the machine code does not show.
std::string parameter_remark(std::size_t index, std::string_view name, std::string_view type);
std::string note_remark(std::string_view note);

}  // namespace roofcast
