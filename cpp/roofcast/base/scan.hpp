#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// These functions pick pieces out of the text that NVIDIA's tools print.
namespace roofcast {

inline bool contains(std::string_view text, std::string_view piece) {
  return text.find(piece) != std::string_view::npos;
}

/// Removes the first line from `text` and returns it, without blanks at either end.
std::string_view take_line(std::string_view& text);

/// Returns what follows the first `marker`, or nothing if there is none.
std::string_view after(std::string_view text, std::string_view marker);

/// Returns what precedes the first `marker`, or everything if there is none.
std::string_view before(std::string_view text, std::string_view marker);

inline std::string_view between(std::string_view text, std::string_view open, std::string_view close) {
  return before(after(text, open), close);
}

/// Reads the decimal or 0x number that `text` starts with, after blanks. An absurdly large one counts as none.
std::optional<std::int64_t> leading_number(std::string_view text);

bool is_identifier_character(char character);
std::string_view leading_identifier(std::string_view text);
std::string_view trailing_identifier(std::string_view text);

std::string_view without_byte_order_mark(std::string_view text);

}  // namespace roofcast
