#include "roofcast/listing/sections.hpp"

#include <algorithm>
#include <charconv>

#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"

namespace roofcast {
namespace {

constexpr std::int64_t max_section_bytes = std::int64_t{1} << 40;

int directive_width_bytes(std::string_view directive) {
  if (directive == ".byte") return 1;
  if (directive == ".short") return 2;
  if (directive == ".word") return 4;
  return directive == ".dword" ? 8 : 0;
}

void grow_section(SectionData& data, std::int64_t size_bytes) {
  if (size_bytes > max_section_bytes) fail("a section of the disassembly is larger than any card's memory");
  data.size_bytes = size_bytes;
  data.bytes.resize(std::min(size_bytes, constant_bank_bytes));
}

void append_word(SectionData& data, std::string_view word, int width_bytes) {
  std::uint64_t value = 0;
  if (word.starts_with("0x")) {
    std::from_chars(word.data() + 2, word.data() + word.size(), value, 16);
  } else {
    data.expressions.emplace_back(word, data.size_bytes);
  }
  for (int i = 0; i < width_bytes; ++i, ++data.size_bytes) {
    if (data.size_bytes < constant_bank_bytes) data.bytes += static_cast<char>(value >> (8 * i));
  }
}

}  // namespace

Sections split_sections(std::string_view listing) {
  Sections sections;
  std::string_view name;
  const char* start = listing.data();
  const auto close = [&](const char* end) { sections.emplace(name, std::string_view(start, end - start)); };
  for (std::string_view rest = listing; !rest.empty();) {
    const char* line_start = rest.data();
    const std::string_view line = take_line(rest);
    const bool symbols = line.starts_with("//----") && contains(line, " SYMBOLS ");
    if (!symbols && !line.starts_with(".section\t") && !line.starts_with(".section ")) continue;
    close(line_start);
    name = symbols ? "SYMBOLS" : trimmed(between(line, ".section", ","));
    start = line_start;
  }
  close(listing.data() + listing.size());
  return sections;
}

std::string_view section_text(const Sections& sections, std::string_view name) {
  const auto found = sections.find(name);
  return found == sections.end() ? std::string_view() : found->second;
}

std::uint32_t SectionData::number(std::size_t offset, std::size_t width_bytes) const {
  std::uint32_t value = 0;
  for (std::size_t i = 0; i < width_bytes && offset + i < bytes.size(); ++i) {
    value |= std::uint32_t{static_cast<unsigned char>(bytes[offset + i])} << (8 * i);
  }
  return value;
}

SectionData read_data(std::string_view text) {
  SectionData data;
  while (!text.empty()) {
    std::string_view line = take_line(text);
    if (line.starts_with("/*")) line = trimmed(after(line, "*/"));
    const std::string_view directive = line.substr(0, line.find_first_of(" \t"));
    const std::string_view operands = line.substr(directive.size());
    if (const int width_bytes = directive_width_bytes(directive)) {
      for (const std::string_view word : split(operands, ',')) append_word(data, trimmed(word), width_bytes);
    } else if (directive == ".zero") {
      grow_section(data, data.size_bytes + leading_number(operands).value_or(0));
    } else if (directive.ends_with(':')) {
      data.labels.emplace_back(directive.substr(0, directive.size() - 1), data.size_bytes);
    }
  }
  return data;
}

}  // namespace roofcast
