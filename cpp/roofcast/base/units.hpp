#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace roofcast {

inline constexpr double mega = 1e6;

/// Says what a number measures. A number written without a unit is in this one.
enum class Unit : std::uint8_t { none, bytes, bytes_per_second, megahertz, seconds, flops };

/// Reads "48KiB", "1.5 GHz", "2TB/s", "3us", "2TFLOP" or "1e6". KB and GB are powers of 1000, KiB and GiB of 1024.
/// Throws unless the text is a finite number that is not negative, with no unit or one of the right kind.
double parse_quantity(std::string_view text, Unit unit);

/// Reads a whole number of bytes, as in "48KiB".
std::int64_t parse_bytes(std::string_view text);

// These print three significant digits.
std::string format_number(double value);                            ///< Gives "0.125", "12.3" or "1410".
std::string format_bytes(double bytes);                             ///< Gives "48 KiB".
std::string format_seconds(double seconds);                         ///< Gives "12.3 µs".
std::string format_amount(double amount, std::string_view unit);    ///< Gives "1.5 GFLOP", or "1.5 G" with no unit.
std::string format_rate(double per_second, std::string_view unit);  ///< Gives "2.04 TB/s".
std::string format_quantity(double value, Unit unit);

}  // namespace roofcast
