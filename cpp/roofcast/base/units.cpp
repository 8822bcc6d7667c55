#include "roofcast/base/units.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <locale>
#include <optional>
#include <span>
#include <sstream>

#include "roofcast/base/format.hpp"
#include "roofcast/base/text.hpp"

namespace roofcast {
namespace {

constexpr std::array<std::string_view, 7> decimal_prefixes{"", "k", "M", "G", "T", "P", "E"};
constexpr std::array<std::string_view, 7> binary_prefixes{"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
constexpr std::array<std::string_view, 4> second_prefixes{"n", "µ", "m", ""};
constexpr double nano = 1e-9;

struct UnitSpelling {
  std::string_view symbol;  ///< It is in lower case.
  std::string_view example;
};

constexpr std::array<UnitSpelling, 6> unit_spellings{{{"", "a number such as 128 or 1.5e6"},
                                                      {"b", "a size such as 4096, 48KiB or 2GB"},
                                                      {"b/s", "a rate such as 900GB/s or 2TB/s"},
                                                      {"hz", "a clock such as 1410MHz or 1.5GHz"},
                                                      {"s", "a time such as 2.5us or 1ms"},
                                                      {"flop", "a count such as 2e9 or 1.5TFLOP"}}};

std::optional<double> prefix_scale(const std::string& prefix, Unit unit) {
  if (unit == Unit::seconds) {
    const auto* found = std::find(second_prefixes.begin(), second_prefixes.end(), prefix == "u" ? "µ" : prefix);
    if (found == second_prefixes.end()) return std::nullopt;
    return 1 / std::pow(1000.0, second_prefixes.end() - found - 1);
  }
  const bool counts_bytes = unit == Unit::bytes || unit == Unit::bytes_per_second;
  for (std::size_t power = 0; power < decimal_prefixes.size(); ++power) {
    if (prefix == lower_case(decimal_prefixes[power])) return std::pow(1000.0, power);
    if (counts_bytes && prefix == lower_case(binary_prefixes[power])) return std::pow(1024.0, power);
  }
  return std::nullopt;
}

/// Returns what a number with this suffix is multiplied by.
std::optional<double> suffix_scale(std::string_view suffix, Unit unit) {
  if (suffix.empty()) return 1;
  const std::string lower = lower_case(suffix);
  const std::string_view symbol = unit_spellings[static_cast<int>(unit)].symbol;
  const bool means_bits = suffix != lower && suffix.find('b') != std::string_view::npos;  // Gb/s is one such.
  if (unit == Unit::none || means_bits || !lower.ends_with(symbol)) return std::nullopt;
  const std::optional<double> scale = prefix_scale(lower.substr(0, lower.size() - symbol.size()), unit);
  return scale && unit == Unit::megahertz ? *scale / mega : scale;
}

std::string with_prefix(double value, double step, std::span<const std::string_view> prefixes, std::string_view unit) {
  std::size_t power = 0;
  for (; power + 1 < prefixes.size() && std::abs(value) >= step - 0.5; ++power) value /= step;
  return std::string(trimmed(formatted("{} {}{}", format_number(value), prefixes[power], unit)));
}

}  // namespace

double parse_quantity(std::string_view text, Unit unit) {
  text = trimmed(text);
  std::size_t digits = std::min(text.find_first_not_of("0123456789.eE+-"), text.size());
  if (digits > 0 && text[digits - 1] == 'E') --digits;  // It means exa, with no exponent after it.
  std::istringstream number{std::string(text.substr(0, digits))};
  number.imbue(std::locale::classic());
  double value = 0;
  const std::optional<double> scale = suffix_scale(trimmed(text.substr(digits)), unit);
  if (!(number >> value) || !number.eof() || !scale || value < 0 || !std::isfinite(value * *scale)) {
    fail("'{}' is not {}", text, unit_spellings[static_cast<int>(unit)].example);
  }
  return value * *scale;
}

std::int64_t parse_bytes(std::string_view text) {
  constexpr double largest_exact = 0x1p53;
  const double bytes = parse_quantity(text, Unit::bytes);
  if (bytes > largest_exact) fail("'{}' is too large: the limit is {}", text, format_bytes(largest_exact));
  const bool bare = trimmed(text).back() <= '9';  // 1.1KiB is a fair way to write a size, and 1.1 is not.
  if (bare && bytes != std::round(bytes)) fail("'{}' is not a whole number of bytes", text);
  return std::llround(bytes);
}

std::string format_number(double value) {
  const double size = std::abs(value);
  return size >= 100 && size < 1e9 ? formatted("{:.0f}", value) : formatted("{:.3g}", value);
}

std::string format_bytes(double bytes) {
  return with_prefix(std::abs(bytes) < 1 ? std::round(bytes) : bytes, 1024, binary_prefixes, "B");
}

std::string format_seconds(double seconds) {
  return seconds == 0 ? "0 s" : with_prefix(seconds / nano, 1000, second_prefixes, "s");
}

std::string format_amount(double amount, std::string_view unit) {
  constexpr double rounding_noise = 1e-3;
  return with_prefix(std::abs(amount) < rounding_noise ? 0 : amount, 1000, decimal_prefixes, unit);
}

std::string format_rate(double per_second, std::string_view unit) { return format_amount(per_second, unit) + "/s"; }

std::string format_quantity(double value, Unit unit) {
  switch (unit) {
    case Unit::bytes:
      return format_bytes(value);
    case Unit::bytes_per_second:
      return format_rate(value, "B");
    case Unit::megahertz:
      return format_number(value) + " MHz";
    case Unit::seconds:
      return format_seconds(value);
    case Unit::flops:
      return format_amount(value, "FLOP");
    case Unit::none:
      break;
  }
  return format_number(value);
}

}  // namespace roofcast
