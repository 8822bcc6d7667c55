#include "roofcast/base/scan.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "roofcast/base/text.hpp"

namespace roofcast {

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return trimmed(line);
}

std::string_view after(std::string_view text, std::string_view marker) {
  const auto at = text.find(marker);
  return text.substr(at == std::string_view::npos ? text.size() : at + marker.size());
}

std::string_view before(std::string_view text, std::string_view marker) { return text.substr(0, text.find(marker)); }

std::optional<std::int64_t> leading_number(std::string_view text) {
  constexpr std::uint64_t largest = std::uint64_t{1} << 40;
  text = trimmed(text);
  const bool hexadecimal = text.starts_with("0x");
  if (hexadecimal) text.remove_prefix(2);
  std::uint64_t value = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value, hexadecimal ? 16 : 10);
  if (result.ec != std::errc{} || value > largest) return std::nullopt;
  return static_cast<std::int64_t>(value);
}

bool is_identifier_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_' || character == '$';
}

std::string_view leading_identifier(std::string_view text) {
  return text.substr(0, std::find_if_not(text.begin(), text.end(), is_identifier_character) - text.begin());
}

std::string_view trailing_identifier(std::string_view text) {
  return text.substr(text.rend() - std::find_if_not(text.rbegin(), text.rend(), is_identifier_character));
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

}  // namespace roofcast
