#include "roofcast/base/names.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <memory>
#include <set>

#include "roofcast/base/format.hpp"
#include "roofcast/base/readable_names.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"

namespace roofcast {
namespace {

constexpr std::size_t listed_candidates = 12;

/// Drops what writers differ in: the return type, blanks, and suffixes as in "128ul".
std::string canonical_name(std::string_view name) {
  std::string result;
  if (name.starts_with("void ")) name.remove_prefix(5);
  while (!name.empty()) {
    const std::string_view word = leading_identifier(name);
    if (word.empty()) {
      if (name.front() != ' ') result += name.front();
      name.remove_prefix(1);
    } else {
      const bool number = std::isdigit(static_cast<unsigned char>(word.front())) != 0;
      result += number ? word.substr(0, word.find_first_of("uUlL")) : word;
      name.remove_prefix(word.size());
    }
  }
  return result;
}

/// Lower is more exact; negative is no match.
int match_rank(std::string_view wanted, const std::string& symbol) {
  const std::string whole = canonical_name(portable_name(symbol));
  const std::string_view full = whole;
  const std::string_view instance = split_last_group(full, '(', ')').first;
  const std::string_view plain = split_last_group(instance, '<', '>').first;
  if (wanted == full || wanted == instance) return 0;
  if (wanted == plain) return 1;
  for (const std::string_view form : {full, instance, plain}) {
    if (form.ends_with(wanted) && form.substr(0, form.size() - wanted.size()).ends_with("::")) return 2;
  }
  const bool tagged = contains(wanted, "#");
  if (wanted == canonical_name(tagged ? tagged_name(symbol) : readable_name(symbol))) return 2;
  return lower_case(wanted) == lower_case(instance) || lower_case(wanted) == lower_case(plain) ? 3 : -1;
}

std::string candidate_list(const std::vector<std::string>& symbols) {
  std::string text;
  const std::vector<std::string> names = readable_names(symbols);
  for (std::size_t i = 0; i < std::min(names.size(), listed_candidates); ++i) text += "\n  " + names[i];
  if (symbols.size() > listed_candidates) {
    text += formatted("\n  and {} more, which `roofcast inspect` lists", symbols.size() - listed_candidates);
  }
  return text;
}

/// Returns the symbols whose names contain the wanted one, or else all of them.
std::vector<std::string> near_symbols(std::string_view wanted, const std::vector<std::string>& symbols) {
  const std::string stem = lower_case(wanted.substr(0, wanted.find_first_of("<([#")));
  std::vector<std::string> near;
  for (const std::string& symbol : symbols) {
    if (contains(lower_case(short_name(symbol)), stem)) near.push_back(symbol);
  }
  return near.empty() ? symbols : near;
}

}  // namespace

std::string demangled(const std::string& symbol) {
  // Separate compilation puts a prefix before the names of static kernels.
  const auto start = symbol.starts_with("__nv_static_") ? symbol.find("__Z") + 1 : 0;
  if (symbol.compare(start, 2, "_Z") != 0) return symbol;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(symbol.c_str() + start, nullptr, nullptr, nullptr), std::free);
  if (!text) return symbol;
  std::string name = text.get();
  for (std::size_t tag = 0; (tag = name.find("[abi:", tag)) != std::string::npos;) {  // Numba adds long ones.
    name.erase(tag, std::min(name.find(']', tag), name.size()) + 1 - tag);
  }
  return name;
}

std::string short_name(const std::string& symbol) {
  const std::string full = demangled(symbol);
  const std::string_view name = split_last_group(full, '(', ')').first;
  return std::string(name.substr(name.starts_with("void ") ? 5 : 0));
}

std::vector<std::string> parameter_types(const std::string& symbol) {
  const std::string full = demangled(symbol);
  const std::string_view list = split_last_group(full, '(', ')').second;
  return list.empty() ? std::vector<std::string>{} : split_list(list.substr(1, list.size() - 2));
}

std::pair<std::string_view, std::string_view> split_last_group(std::string_view text, char open, char close) {
  int depth = 0;
  for (std::size_t at = text.size(); text.ends_with(close) && at-- > 0;) {
    depth += static_cast<int>(text[at] == close) - static_cast<int>(text[at] == open);
    if (depth == 0) return {text.substr(0, at), text.substr(at)};
  }
  return {text, {}};
}

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> pieces;
  if (trimmed(text).empty()) return pieces;
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at == text.size() || (text[at] == ',' && depth == 0)) {
      pieces.emplace_back(trimmed(text.substr(start, at - start)));
      start = at + 1;
    } else {
      depth += static_cast<int>(contains("(<[{", text.substr(at, 1)));
      depth -= static_cast<int>(contains(")>]}", text.substr(at, 1)));
    }
  }
  return pieces;
}

std::vector<std::string> matching_kernels(std::string_view wanted, const std::vector<std::string>& symbols) {
  if (std::find(symbols.begin(), symbols.end(), wanted) != symbols.end()) return {std::string(wanted)};
  const std::string name = canonical_name(portable_name(std::string(trimmed(wanted))));
  std::vector<std::string> best;
  std::set<std::string_view> seen;
  int best_rank = 4;
  for (const std::string& symbol : symbols) {
    if (!seen.insert(symbol).second) continue;
    const int rank = name.empty() ? 0 : match_rank(name, symbol);
    if (rank < 0 || rank > best_rank) continue;
    if (rank < best_rank) best.clear();
    best_rank = rank;
    best.push_back(symbol);
  }
  return best;
}

std::string select_kernel(std::string_view wanted, const std::vector<std::string>& symbols, const std::string& place) {
  if (symbols.empty()) fail("{} has no kernel; a template needs its arguments in the name, as in k<float,128>", place);
  const std::vector<std::string> matches = matching_kernels(wanted, symbols);
  if (matches.size() == 1) return matches.front();
  if (matches.empty()) {
    fail("{} has no kernel '{}'; it has:{}", place, wanted,
         candidate_list(near_symbols(wanted, matching_kernels("", symbols))));
  }
  if (wanted.empty()) fail("{} has several kernels; name one (--kernel, or name=):{}", place, candidate_list(matches));
  fail("'{}' is ambiguous in {}; the candidates are:{}", wanted, place, candidate_list(matches));
}

}  // namespace roofcast
