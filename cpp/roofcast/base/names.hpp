#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace roofcast {

/// Gives "void grid::reverse<float, 128>(float*, float const*)" or the like. A name that is not mangled stays as it is.
std::string demangled(const std::string& symbol);

/// Leaves out the return and parameter types too, as in "grid::reverse<float, 128>".
std::string short_name(const std::string& symbol);

/// Returns none for a name that is not mangled.
std::vector<std::string> parameter_types(const std::string& symbol);

/// Splits "head(tail)" at the bracket that the last character closes. Without one, the tail is empty.
std::pair<std::string_view, std::string_view> split_last_group(std::string_view text, char open, char close);

/// Splits at those commas that are inside no brackets.
std::vector<std::string> split_list(std::string_view text);

/// Finds the symbols that `wanted` may mean, each once. It may be mangled or not, and may leave out namespaces,
/// template arguments and parameters; the most exact reading counts. An empty name means every symbol.
std::vector<std::string> matching_kernels(std::string_view wanted, const std::vector<std::string>& symbols);

/// Returns the one match, or else throws, listing the candidates in the file `place`.
std::string select_kernel(std::string_view wanted, const std::vector<std::string>& symbols, const std::string& place);

}  // namespace roofcast
