#include "roofcast/toolchain/merged_ptx.hpp"

#include <algorithm>

#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/toolchain/file_kind.hpp"

namespace roofcast::toolchain {
namespace {

/// Takes a directive of one line, a declaration up to its semicolon, or a definition up to its closing brace.
std::string_view take_statement(std::string_view& text) {
  std::size_t end = text.find('\n');
  const auto one_liners = {".version", ".target", ".address_size", ".file"};
  if (std::none_of(one_liners.begin(), one_liners.end(), [&](const char* word) { return text.starts_with(word); })) {
    const bool initialised = contains(text.substr(0, text.find_first_of("{;")), "=");
    int depth = 0;
    for (end = 0; end < text.size(); ++end) {
      depth += static_cast<int>(text[end] == '{') - static_cast<int>(text[end] == '}');
      if (depth == 0 && text[end] == (initialised ? ';' : '}')) break;
      if (depth == 0 && text[end] == ';') break;
    }
  }
  const std::string_view statement = text.substr(0, std::min(end, text.size() - 1) + 1);
  text = trimmed(text.substr(statement.size()));
  return statement;
}

/// Reads ".visible .entry NAME(", ".func (.param .b32 result) NAME(" or ".shared .align 4 .b8 NAME[16];".
std::string_view defined_symbol(std::string_view statement) {
  std::string_view head = trimmed(contains(before(statement, "\n"), ".func") ? after(statement, ".func") : statement);
  if (head.starts_with('(')) head = after(head, ")");
  return trailing_identifier(trimmed(head.substr(0, head.find_first_of("([;"))));
}

}  // namespace

SortedPtx sort_ptx(std::string_view ptx) {
  const std::string code = without_comments(ptx);
  SortedPtx sorted;
  for (std::string_view rest = trimmed(code); !rest.empty();) {
    const std::string_view statement = take_statement(rest);
    const std::string_view head = before(statement, "\n");
    const bool is_section = head.starts_with(".section");
    const bool is_function = contains(head, ".entry ") || (contains(head, ".func ") && !head.starts_with(".extern"));
    const bool own = is_section || is_function || contains(head, ".shared ");
    (own ? sorted.own : sorted.common).append(statement).append("\n");
    if (own && !is_section) sorted.symbols.emplace_back(defined_symbol(statement));
    for (std::string_view lines = is_section ? statement : ""; !lines.empty();) {
      if (const std::string_view line = take_line(lines); line.ends_with(':'))
        sorted.symbols.emplace_back(before(line, ":"));
    }
  }
  return sorted;
}

std::string variant_suffix(std::size_t number) { return formatted("_roofcast_variant_{}_", number); }

std::string renamed_part(const SortedPtx& ptx, const std::string& suffix) {
  std::string result;
  for (std::string_view rest = ptx.own; !rest.empty();) {
    const std::string_view word = leading_identifier(rest);
    // Such a word is a modifier or a register.
    const bool after_mark = result.ends_with('.') || result.ends_with('%');
    result += word.empty() ? rest.substr(0, 1) : word;
    if (!word.empty() && !after_mark && std::count(ptx.symbols.begin(), ptx.symbols.end(), word) > 0) result += suffix;
    rest.remove_prefix(std::max<std::size_t>(word.size(), 1));
  }
  return result;
}

std::string without_suffix(std::string_view text, const std::string& suffix) {
  std::string result;
  for (; !text.empty(); text = after(text, suffix)) result += before(text, suffix);
  return result;
}

}  // namespace roofcast::toolchain
