// nvdisasm takes as long to start as nvcc takes to compile a small kernel, and reads one cubin a run. So variants of a
// kernel become one PTX module, in which each has its own copy of every function under a name of its own.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace roofcast::toolchain {

/// Holds nvcc's PTX, sorted into what variants can share and what they cannot.
struct SortedPtx {
  /// It has the header, source files, external functions, and constant and global variables.
  std::string common;
  std::string own;                   ///< It has the functions, shared variables and debug strings.
  std::vector<std::string> symbols;  ///< `own` defines these.
};

SortedPtx sort_ptx(std::string_view ptx);

/// Returns what the names of variant `number` end in.
std::string variant_suffix(std::size_t number);

/// Returns the own part, with the suffix on each of its symbols.
std::string renamed_part(const SortedPtx& ptx, const std::string& suffix);

std::string without_suffix(std::string_view text, const std::string& suffix);

}  // namespace roofcast::toolchain
