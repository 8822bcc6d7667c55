#include "roofcast/toolchain/declarations.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "roofcast/base/names.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/toolchain/file_kind.hpp"

namespace roofcast::toolchain {
namespace {

std::string declared_name(std::string_view parameter) {
  constexpr std::array type_words = {"const", "__restrict__", "__restrict", "int",   "long",
                                     "short", "char",         "float",      "double"};
  const std::string_view declarator = trimmed(before(before(parameter, "="), "["));
  const std::string_view name = trailing_identifier(declarator);
  const std::string_view type = trimmed(declarator.substr(0, declarator.size() - name.size()));
  const bool is_type = type.empty() || type == "const" || type.ends_with("::") ||
                       std::find(type_words.begin(), type_words.end(), name) != type_words.end();
  return std::string(is_type ? "" : name);
}

/// Spells the type as a demangled name would, but without qualifiers.
std::string declared_pointer(std::string_view parameter) {
  static const std::map<std::string, std::string, std::less<>> spellings{{"unsigned", "unsigned int"},
                                                                         {"int8_t", "signed char"},
                                                                         {"int16_t", "short"},
                                                                         {"uint16_t", "unsigned short"},
                                                                         {"int32_t", "int"},
                                                                         {"uint32_t", "unsigned int"},
                                                                         {"int64_t", "long long"},
                                                                         {"uint64_t", "unsigned long long"},
                                                                         {"size_t", "unsigned long long"},
                                                                         {"half", "__half"}};
  constexpr std::array plain = {"bool",          "short",     "unsigned short",     "int",    "unsigned int",  "long",
                                "unsigned long", "long long", "unsigned long long", "__half", "__nv_bfloat16", "float",
                                "double"};
  if (std::ranges::count(parameter, '*') != 1 || contains(parameter, "[") || contains(parameter, "(")) return {};
  std::vector<std::string> words;
  for (const std::string_view piece : split(before(parameter, "*"), ' ')) {
    const std::string_view word = trimmed(piece);
    if (!word.empty() && word != "const" && word != "volatile") words.emplace_back(word);
  }
  const std::string type = joined(words, " ");
  if (const auto found = spellings.find(type); found != spellings.end()) return found->second + '*';
  return std::ranges::count(plain, type) > 0 ? type + '*' : "";
}

}  // namespace

std::vector<DeclaredKernel> declared_kernels(std::string_view source) {
  const std::string code = without_comments(source);
  std::vector<DeclaredKernel> kernels;
  for (std::string_view rest = after(code, "__global__"); !rest.empty(); rest = after(rest, "__global__")) {
    const std::string_view head = rest.substr(0, rest.find_first_of("{;"));
    rest.remove_prefix(head.size());
    const auto [start, list] = split_last_group(trimmed(head), '(', ')');
    if (list.empty() || !rest.starts_with('{')) continue;
    DeclaredKernel& kernel = kernels.emplace_back();
    kernel.name = trailing_identifier(trimmed(split_last_group(trimmed(start), '<', '>').first));
    for (const std::string& parameter : split_list(list.substr(1, list.size() - 2))) {
      kernel.parameter_names.push_back(declared_name(parameter));
      kernel.pointer_types.push_back(declared_pointer(parameter));
    }
  }
  return kernels;
}

DeclaredKernel declaration_of(std::string_view source, const std::string& symbol, std::size_t count) {
  const std::string instance = short_name(symbol);
  const std::string_view name = trailing_identifier(split_last_group(instance, '<', '>').first);
  DeclaredKernel unknown{std::string(name), std::vector<std::string>(count), std::vector<std::string>(count)};
  std::optional<DeclaredKernel> found;
  for (const DeclaredKernel& kernel : declared_kernels(source)) {
    if (kernel.name != name || kernel.parameter_names.size() != count) continue;
    // There are several for overloads, and for the branches of an #if.
    if (found && found->parameter_names != kernel.parameter_names) return unknown;
    if (found && found->pointer_types != kernel.pointer_types) found->pointer_types = unknown.pointer_types;
    if (!found) found = kernel;
  }
  return found.value_or(unknown);
}

}  // namespace roofcast::toolchain
