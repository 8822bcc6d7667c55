#include "roofcast/description/read/source.hpp"

#include <algorithm>
#include <utility>

#include "roofcast/base/encoding.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/base/text.hpp"

namespace roofcast::description {
namespace {

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

}  // namespace

Source::Source(std::string_view text, std::string path) : path_(std::move(path)) {
  for (const char byte : utf8_text(std::string(text))) {
    if (byte == '\n' && text_.ends_with('\r')) text_.pop_back();
    text_ += byte;
    if (byte == '\n') line_starts_.push_back(text_.size());
  }
}

int Source::line_of(std::size_t offset) const {
  return static_cast<int>(std::upper_bound(line_starts_.begin(), line_starts_.end(), offset) - line_starts_.begin());
}

std::size_t Source::offset_of(std::size_t line, std::size_t column) const {
  std::size_t offset = line_starts_[std::clamp<std::size_t>(line, 1, line_starts_.size()) - 1];
  while (column > 1 && offset < text_.size()) {
    if (starts_character(text_[++offset])) --column;
  }
  return offset;
}

std::string_view Source::element_at(std::size_t offset) const {
  std::size_t end = std::min(text_.find('[', offset), text_.size());
  for (int depth = 0; end < text_.size() && (depth > 0 || text_[end] == '['); ++end) {
    depth += static_cast<int>(text_[end] == '[') - static_cast<int>(text_[end] == ']');
  }
  return std::string_view(text_).substr(offset, end - offset);
}

std::string_view Source::statement_at(std::size_t offset) const {
  const std::string_view rest = std::string_view(text_).substr(offset);
  return trimmed(rest.substr(0, rest.find_first_of(";{\n")));
}

void Source::fail_at(std::size_t offset, std::string_view message) const {
  const int line = line_of(offset);
  const std::string_view before = std::string_view(text_).substr(0, offset).substr(line_starts_[line - 1]);
  fail("{}:{}:{}: {}", path_, line, std::count_if(before.begin(), before.end(), starts_character) + 1, message);
}

}  // namespace roofcast::description
