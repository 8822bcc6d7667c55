#include <algorithm>

#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/listing/sections.hpp"

namespace roofcast {
namespace {

constexpr int address_bank = 4;
constexpr int user_bank = 3;
constexpr int bank_limit = 32;

/// Returns each variable of a section with its size, in order.
std::vector<std::pair<std::string, std::int64_t>> variable_sizes(std::string_view section) {
  const SectionData data = read_data(section);
  std::vector<std::pair<std::string, std::int64_t>> sizes;
  for (std::size_t i = 0; i < data.labels.size(); ++i) {
    const auto& [name, offset] = data.labels[i];
    const std::int64_t end = i + 1 < data.labels.size() ? data.labels[i + 1].second : data.size_bytes;
    if (!name.starts_with('.')) sizes.emplace_back(name, end - offset);
  }
  return sizes;
}

void read_bank(int bank, std::string_view section, KernelCode& code) {
  SectionData data = read_data(section);
  for (const auto& [expression, offset] : data.expressions) {
    if (offset + 4 > static_cast<std::int64_t>(data.bytes.size())) break;
    const auto label = code.labels.find(std::string(before(expression, "@srel")));
    if (expression.ends_with("@srel") && label != code.labels.end() && label->second < std::ssize(code.lines)) {
      const std::uint32_t address = code.lines[label->second].address;  // This is an entry of a jump table.
      for (int i = 0; i < 4; ++i) data.bytes[offset + i] = static_cast<char>(address >> (8 * i));
    } else if (bank == address_bank) {
      code.constant_symbols[static_cast<int>(offset)] = expression;
    }
  }
  code.constant_banks[bank] = std::move(data.bytes);
}

/// Describes an operand such as `(name) or `((name + 0x8)) within an instruction's text.
struct SymbolUse {
  std::size_t begin = 0;
  std::size_t length = 0;
  std::string name;
  std::int64_t offset = 0;
};

std::optional<SymbolUse> find_symbol_use(std::string_view text) {
  const auto begin = text.find("`(");
  const auto close = text.find(')', begin);
  if (close == std::string_view::npos) return std::nullopt;
  const bool sum = text[begin + 2] == '(';
  const std::string_view inside = text.substr(begin, close - begin).substr(sum ? 3 : 2);
  return SymbolUse{begin, close - begin + (sum ? 2 : 1), std::string(before(inside, " ")),
                   leading_number(after(inside, "+")).value_or(0)};
}

/// A shared variable that has not been placed yet states its size, as in ".size name, 256, 4". A dynamic one has none.
std::int64_t unplaced_shared_bytes(const Sections& sections, const std::string& name) {
  for (const auto& [section, text] : sections) {
    if (!section.starts_with(".nv.shared") && !section.starts_with(".nv_debug.shared")) continue;
    for (const auto& [variable, bytes] : variable_sizes(text)) {
      if (variable == name) return bytes;
    }
  }
  return 0;
}

}  // namespace

void read_variables(const Sections& sections, KernelCode& code) {
  for (int bank = 1; bank < bank_limit; ++bank) {
    for (const std::string& name :
         {formatted(".nv.constant{}", bank), formatted(".nv.constant{}.{}", bank, code.name)}) {
      if (sections.contains(name)) read_bank(bank, section_text(sections, name), code);
    }
  }
  for (const char* name : {".nv.global", ".nv.global.init"}) {
    for (const auto& [variable, bytes] : variable_sizes(section_text(sections, name)))
      code.symbol_bytes[variable] = bytes;
  }
  const SectionData initial = read_data(section_text(sections, ".nv.global.init"));
  for (const auto& [variable, offset] : initial.labels) {
    const auto size = code.symbol_bytes.find(std::string(variable));
    if (size != code.symbol_bytes.end() && offset + size->second <= std::ssize(initial.bytes))
      code.symbol_contents[size->first] = initial.bytes.substr(offset, size->second);
  }
  for (const auto& [variable, offset] : read_data(section_text(sections, ".nv.constant3")).labels) {
    if (!variable.starts_with(".L_")) code.constant_offsets.emplace(variable, offset);
  }
}

void place_variables(const Sections& sections, KernelCode& code) {
  constexpr int alignment_bytes = 16;
  const std::map<std::string, int>& constants = code.constant_offsets;

  std::vector<std::pair<CodeLine*, SymbolUse>> shared_uses;
  for (CodeLine& line : code.lines) {
    const auto use = find_symbol_use(line.text);
    if (!use || code.labels.contains(use->name) || contains(line.text, "CALL")) continue;
    const auto constant = constants.find(use->name);
    if (constant == constants.end()) {
      shared_uses.emplace_back(&line, *use);
      continue;
    }
    const bool names_bank = std::string_view(line.text).substr(0, use->begin).ends_with("c[");
    line.text.replace(
        use->begin, use->length,
        formatted("{}{:#x}", names_bank ? formatted("{:#x}][", user_bank) : "", constant->second + use->offset));
  }

  // Dynamic shared memory has no offset yet, since it comes last.
  std::map<std::string, std::optional<std::int64_t>> offsets;
  std::int64_t end_bytes = 0;
  for (const auto& [line, use] : shared_uses) {
    if (!offsets.try_emplace(use.name).second) continue;
    if (const std::int64_t bytes = unplaced_shared_bytes(sections, use.name)) {
      offsets[use.name] = round_up(end_bytes, alignment_bytes);
      end_bytes = round_up(end_bytes, alignment_bytes) + bytes;
    }
  }
  for (const auto& [line, use] : shared_uses) {
    const std::int64_t offset = offsets[use.name].value_or(round_up(end_bytes, alignment_bytes));
    line->text.replace(use.begin, use.length, formatted("{:#x}", offset + use.offset));
  }
  code.resources.static_shared_bytes = std::max(code.resources.static_shared_bytes, end_bytes);
}

}  // namespace roofcast
