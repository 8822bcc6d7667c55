#include "roofcast/base/readable_names.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>

#include "roofcast/base/format.hpp"
#include "roofcast/base/names.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"

namespace roofcast {
namespace {

constexpr std::size_t longest_readable_name = 56;

bool is_short(std::string_view name) { return name.size() <= longest_readable_name; }

/// Removes anonymous namespaces, and those qualifiers, such as "cub" in "cub::sort", for which `drops` holds.
std::string without_scopes(std::string_view text, bool (*drops)(std::string_view scope)) {
  constexpr std::string_view anonymous = "(anonymous namespace)";
  std::string result;
  while (!text.empty()) {
    const std::string_view word = text.starts_with(anonymous) ? anonymous : leading_identifier(text);
    const std::size_t length = std::max<std::size_t>(word.size(), 1);
    if (!word.empty() && text.substr(length).starts_with("::") && (word == anonymous || drops(word))) {
      text.remove_prefix(length + 2);
    } else {
      result += text.substr(0, length);
      text.remove_prefix(length);
    }
  }
  return result;
}

/// Names a template or a function, with the arguments of a template.
struct NamedPart {
  std::string name;
  std::vector<std::string> arguments;
};

/// An outline has a word such as "S5_" in place of a name that the symbol gave earlier.
bool is_back_reference(std::string_view name) {
  return name.ends_with('_') && name.find_first_of("ST") == 0 &&
         name.find_first_not_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") == name.size() - 1;
}

/// Finds the first template argument that is a template's instance, or a lambda in a function. That is where libraries
/// put the operation, and their containers say nothing about it.
std::optional<NamedPart> first_named_part(const std::vector<std::string>& arguments) {
  for (const std::string_view argument : arguments) {
    const std::string name(leading_identifier(argument));
    const std::string_view rest = argument.substr(name.size());
    if (name.empty() || name == "array" || name == "tuple" || name == "pair" || is_back_reference(name)) continue;
    if (rest.starts_with('(')) return NamedPart{name};
    if (!rest.starts_with('<')) continue;
    std::size_t end = 1;
    for (int depth = 1; depth > 0 && end < rest.size(); ++end)
      depth += static_cast<int>(rest[end] == '<') - static_cast<int>(rest[end] == '>');
    return NamedPart{name, split_list(rest.substr(1, end - 2))};
  }
  return std::nullopt;
}

/// Follows the named parts inwards, and keeps as many of the innermost as fit. If none do, it shows the first
/// arguments.
std::string summarised(const std::string& kernel, std::vector<std::string> arguments) {
  constexpr std::size_t deepest_part = 32;
  std::vector<std::string> words;
  for (auto part = first_named_part(arguments); part && words.size() < deepest_part;
       part = first_named_part(arguments)) {
    words.push_back(part->name);
    arguments = part->arguments;
  }
  const auto with = [&](const std::string& summary) { return formatted("{}[{}]", kernel, summary); };
  if (words.empty()) {
    while (!arguments.empty() && !is_short(with(joined(arguments)))) arguments.pop_back();
    return with(joined(arguments));
  }
  const std::string innermost = formatted("{}<{}>", words.back(), joined(arguments));
  if (!arguments.empty() && is_short(with(innermost))) words.back() = innermost;
  while (words.size() > 1 && !is_short(with(joined(words, " ")))) words.erase(words.begin());
  return with(joined(words, " "));
}

std::string without_return_type(std::string_view name) {
  return std::string(name.substr(name.starts_with("void ") ? 5 : 0));
}

}  // namespace

std::string portable_name(const std::string& symbol) {
  const std::string full = demangled(symbol);
  return without_scopes(full.starts_with("_Z") ? outline_of_symbol(full) : full, [](std::string_view scope) {
    return contains(scope, "_SM_") || scope.starts_with("_GLOBAL__N");
  });
}

std::string readable_name(const std::string& name) {
  const std::string full = portable_name(name);
  std::string result = without_return_type(split_last_group(full, '(', ')').first);
  if (!is_short(result)) result = without_scopes(result, [](std::string_view) { return true; });
  const auto [kernel, list] = split_last_group(result, '<', '>');
  if (!is_short(result) && !list.empty())
    result = summarised(std::string(kernel), split_list(list.substr(1, list.size() - 2)));
  if (is_short(result)) return result;
  constexpr std::string_view cut = "...";
  constexpr std::size_t kept_end = 12;  // Generated names often differ only there.
  const std::size_t kept_start = longest_readable_name - cut.size() - kept_end;
  return result.replace(kept_start, result.size() - kept_start - kept_end, cut);
}

std::string tagged_name(const std::string& symbol) {
  std::uint32_t hash = 2166136261;  // This stays FNV-1a, since a tag that a user has noted must not change.
  for (const unsigned char byte : portable_name(symbol)) hash = (hash ^ byte) * 16777619;
  return formatted("{}#{:04x}", readable_name(symbol), hash >> 16);
}

std::vector<std::string> readable_names(const std::vector<std::string>& symbols) {
  std::vector<std::string> names;
  std::map<std::string, std::set<std::string>> kernels_of_name;
  for (const std::string& symbol : symbols)
    kernels_of_name[names.emplace_back(readable_name(symbol))].insert(portable_name(symbol));
  for (std::size_t index = 0; index < symbols.size(); ++index) {
    if (kernels_of_name[names[index]].size() == 1) continue;
    const std::string full = without_return_type(portable_name(symbols[index]));
    names[index] = is_short(full) ? full : tagged_name(symbols[index]);
  }
  return names;
}

}  // namespace roofcast
