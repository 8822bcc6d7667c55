#include "roofcast/toolchain/ptx.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <tuple>

#include "roofcast/base/format.hpp"
#include "roofcast/base/geometry.hpp"
#include "roofcast/base/names.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/toolchain/file_kind.hpp"

namespace roofcast::toolchain {
namespace {

/// Reads ".param .u64 .ptr .global .align 1 name".
std::string ptx_parameter_type(std::string_view declaration) {
  if (contains(declaration, "[")) return {};
  if (contains(declaration, ".ptr")) return ".ptr";
  for (std::string_view rest = after(declaration, "."); !rest.empty(); rest = after(rest, ".")) {
    const std::string_view word = leading_identifier(rest);
    if (word.size() > 1 && std::isdigit(static_cast<unsigned char>(word[1])) != 0) return '.' + std::string(word);
  }
  return {};
}

/// Paths and pragmas may hold anything, so strings are blanked before the structure is read.
std::string without_strings(std::string text) {
  bool inside = false;
  for (char& character : text) {
    if (character == '"' || character == '\n') inside = character == '"' && !inside;
    if (inside) character = ' ';
  }
  return text;
}

/// Reads ".maxntid 16, 16, 1" or ".reqntid 128".
std::optional<int> thread_bound(std::string_view head) {
  const std::string_view extents = between(head, contains(head, ".reqntid") ? ".reqntid" : ".maxntid", ".");
  if (extents.empty()) return std::nullopt;
  std::int64_t threads = 1;
  for (const std::string_view extent : split(extents, ',')) {
    threads = std::clamp<std::int64_t>(threads * leading_number(extent).value_or(1), 1, max_block_threads);
  }
  return static_cast<int>(threads);
}

void read_module(PtxModule& module, const std::string& place) {
  const std::string code = without_strings(module.text);
  const auto target = parse_target(after(code, ".target"));
  if (!target) fail("{}, line {}: the PTX has no .target such as sm_80", place, module.first_line);
  module.target = *target;
  module.debug = contains(between(code, ".target", "\n"), "debug");
  const auto count = [&](char character) { return std::count(code.begin(), code.end(), character); };
  if (count('{') != count('}') || count('(') != count(')'))
    fail("{} is truncated: its PTX ends inside a function", place);

  for (std::string_view rest = after(code, ".entry"); !rest.empty(); rest = after(rest, ".entry")) {
    PtxEntry entry{std::string(leading_identifier(trimmed(rest))), {}};
    const std::string_view head = rest.substr(0, rest.find_first_of("{;"));
    if (head.size() == rest.size()) fail("{} is truncated: the entry {} has no body", place, entry.name);
    const bool only_declared = rest[head.size()] == ';' && !contains(head, ".pragma");
    rest.remove_prefix(head.size());
    if (only_declared || entry.name.empty()) continue;
    for (const std::string& parameter : split_list(between(head, "(", ")"))) {
      entry.parameter_types.push_back(ptx_parameter_type(parameter));
    }
    entry.max_threads = thread_bound(head);
    module.entries.push_back(std::move(entry));
  }
}

}  // namespace

const PtxEntry* PtxModule::entry(std::string_view name) const {
  const auto found = std::find_if(entries.begin(), entries.end(), [&](const auto& one) { return one.name == name; });
  return found == entries.end() ? nullptr : &*found;
}

std::vector<PtxModule> read_ptx(std::string_view text, const std::string& place) {
  const std::string code = without_comments(text);
  std::vector<PtxModule> modules;
  bool inside = false;
  int number = 0;
  for (std::string_view rest = code; !rest.empty();) {
    const std::string_view line = take_line(rest);
    ++number;
    if (line.starts_with(".version")) {
      modules.emplace_back().first_line = number;
      inside = true;
    }
    // These are cuobjdump's own lines.
    if (line.starts_with("Fatbin ") || line.starts_with("member ")) inside = false;
    if (inside) modules.back().text.append(line).append("\n");
  }
  if (modules.empty()) fail("{} is not PTX: it has no .version", place);
  for (PtxModule& module : modules) read_module(module, place);
  return modules;
}

std::vector<std::string> entry_names(const std::vector<PtxModule>& modules) {
  std::vector<std::string> names;
  for (const PtxModule& module : modules) {
    for (const PtxEntry& entry : module.entries) names.push_back(entry.name);
  }
  return names;
}

const PtxModule* choose_module(const std::vector<PtxModule>& modules, std::string_view entry, int compute_capability) {
  const auto rank = [&](const PtxModule& module) {
    return std::tuple(runs_on(module.target, CodeForm::ptx, compute_capability),
                      -std::abs(module.target.number - compute_capability), module.target.suffix != 0);
  };
  const PtxModule* best = nullptr;
  for (const PtxModule& module : modules) {
    if (module.entry(entry) != nullptr && (best == nullptr || rank(module) > rank(*best))) best = &module;
  }
  return best;
}

std::string with_directive(std::string text, std::string_view directive, std::string_view operand) {
  const auto at = text.find(directive);
  const auto begin = at == std::string::npos ? at : text.find_first_not_of(" \t\n", at + directive.size());
  if (begin != std::string::npos) text.replace(begin, text.find_first_of(" \t\n,", begin) - begin, operand);
  return text;
}

}  // namespace roofcast::toolchain
