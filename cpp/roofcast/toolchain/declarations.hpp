#pragma once

#include <string>
#include <string_view>
#include <vector>

// These functions glance at CUDA source for what its code does not show. They see neither macros nor headers.
namespace roofcast::toolchain {

struct DeclaredKernel {
  std::string name;
  std::vector<std::string> parameter_names;  ///< A parameter without a name has an empty one.
  /// They read like "int*", and are empty for all but pointers to numbers.
  std::vector<std::string> pointer_types;
};

std::vector<DeclaredKernel> declared_kernels(std::string_view source);

/// Returns the declaration of the kernel with this symbol and `count` parameters. What the source does not show is
/// empty.
DeclaredKernel declaration_of(std::string_view source, const std::string& symbol, std::size_t count);

}  // namespace roofcast::toolchain
