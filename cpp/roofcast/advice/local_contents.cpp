#include "roofcast/advice/local_contents.hpp"

#include <algorithm>
#include <map>
#include <string>

#include "roofcast/advice/edits.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"

namespace roofcast::advice {
namespace {

/// A register as its file ("R", "UR", "P" or "UP") and its number.
using RegisterName = std::pair<std::string, std::int64_t>;

std::vector<RegisterName> registers_in(std::string_view operand) {
  std::vector<RegisterName> names;
  while (!operand.empty()) {
    const std::string_view word = leading_identifier(operand);
    const std::string file(word.substr(0, word.find_first_of("0123456789")));
    if (file.size() < word.size() && (file == "R" || file == "UR" || file == "P" || file == "UP"))
      names.emplace_back(file, leading_number(word.substr(file.size())).value_or(0));
    operand.remove_prefix(std::max<std::size_t>(word.size(), 1));
  }
  return names;
}

/// The registers that each of an instruction's values spans.
int words_of(std::string_view opcode) {
  if (contains(opcode, ".128")) return 4;
  return contains(opcode, ".64") || contains(opcode, ".WIDE") || opcode.starts_with('D') ? 2 : 1;
}

class RegisterContents {
 public:
  [[nodiscard]] LocalContents of(std::string_view operand, int words) const {
    LocalContents contents = LocalContents::argument;
    for (const auto& [file, number] : registers_in(operand)) {
      for (int word = 0; word < words; ++word) {
        if (const auto found = held_.find({file, number + word}); found != held_.end())
          contents = std::max(contents, found->second);
      }
    }
    return contents;
  }

  void run(std::string_view guard, std::string_view opcode, std::string_view operands) {
    // A shuffle or atomic names a predicate before its result, and a comparison or sum may name one after it.
    const bool second_too = starts_with_any(opcode, {"SHFL", "ATOM"}) || trimmed(after(operands, ",")).starts_with('P');
    std::string_view sources = after(operands, ",");
    if (second_too) sources = after(sources, ",");
    const std::string_view results = operands.substr(0, operands.size() - sources.size());
    if (contains(results, "[")) return;  // a store

    LocalContents contents = std::max(of(sources, 1), of(guard, 1));
    if (!guard.empty()) contents = std::max(contents, of(results, 1));
    const bool copies = starts_with_any(opcode, {"LDC", "ULDC", "MOV", "UMOV", "IMAD.MOV", "IMAD.U32", "PRMT"});
    const bool is_literal = registers_in(sources).empty() && !contains(sources, "c[0x0]");
    if (!copies || is_literal) contents = std::max(contents, LocalContents::table);
    const bool per_thread = contains(sources, "SR_") || starts_with_any(opcode, {"LDL", "LDS", "LD.", "ATOM"});
    if (per_thread) contents = LocalContents::own;
    for (const auto& [file, number] : registers_in(results)) {
      for (int word = 0; word < (file.ends_with('R') ? words_of(opcode) : 1); ++word)
        held_[{file, number + word}] = contents;
    }
  }

 private:
  std::map<RegisterName, LocalContents> held_;
};

}  // namespace

LocalContents local_contents(const KernelCode& code) {
  RegisterContents registers;
  LocalContents stored = LocalContents::argument;
  for (const CodeLine& line : code.lines) {
    const std::string_view guard = line.text.starts_with('@') ? before(line.text, " ") : "";
    const std::string_view rest = trimmed(std::string_view(line.text).substr(guard.size()));
    const std::string_view opcode = before(rest, " ");
    const std::string_view operands = after(rest, " ");
    if (opcode.starts_with("STL") && !contains(operands, "SpillRefill")) {
      const std::string_view value = after(operands, ",");
      // The stack pointer was lowered by arithmetic, so an address counts only where it differs between threads.
      if (registers.of(line.text, 1) == LocalContents::own) return LocalContents::own;
      stored =
          std::max(stored, registers_in(value).empty() ? LocalContents::table : registers.of(value, words_of(opcode)));
    } else if (contains(operands, ",")) {
      registers.run(guard, opcode, operands);
    }
  }
  return stored;
}

}  // namespace roofcast::advice
