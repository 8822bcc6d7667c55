#pragma once

#include <string>
#include <vector>

namespace roofcast {

/// Returns a kernel's name for a report, of at most 56 columns and the same on every card. `name` is mangled or not. A
/// long one loses its namespaces, and then has a summary in square brackets for its template arguments, as in
/// "vectorized_elementwise_kernel[MulFunctor<float>]".
std::string readable_name(const std::string& name);

/// Does the same, but kernels that would share a name get their parameters, or else a tag as in
/// "sort[policy_hub]#a3f1".
std::vector<std::string> readable_names(const std::vector<std::string>& symbols);

/// Returns the name with its tag, which depends on the symbol alone.
std::string tagged_name(const std::string& symbol);

/// Demangles, and drops the namespaces that name the target, as CUB's do. The C++ library refuses symbols of over 1,024
/// characters, and those get their outline.
std::string portable_name(const std::string& symbol);

/// Reads a mangled name with its template arguments but not its parameters. References to earlier parts stay, as in
/// "S3_".
std::string outline_of_symbol(const std::string& symbol);

}  // namespace roofcast
