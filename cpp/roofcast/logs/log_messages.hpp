#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace roofcast {

/// Holds what ptxas or nvlink said on one line of a log, apart from what the build system put around it.
struct LogMessage {
  enum class Kind : std::uint8_t {
    entry,            ///< It reads "Compiling entry function 'name' for 'arch'".
    properties,       ///< It reads "Function properties for name".
    frame,            ///< It starts like "8 bytes stack frame".
    used,             ///< It starts like "Used 32 registers".
    link_properties,  ///< These are nvlink's forms of the two.
    link_used,
    unknown_stack,
    failure,
    gap,  ///< The build system left lines out.
  };
  Kind kind = Kind::gap;
  std::string name{};
  std::string arch{};
  std::string text{};    ///< It holds the figures without blanks, or a failure's words.
  std::string stream{};  ///< The line's prefix, without times, tells parallel jobs apart.
  bool whole = true;

  /// Returns the number before a unit such as "bytessmem". Old toolkits print some as a sum.
  [[nodiscard]] std::optional<std::int64_t> figure(std::string_view unit) const;
};

/// Returns the lines without colour codes. A carriage return ends a line too.
std::vector<std::string> plain_lines(std::string_view log);

std::vector<LogMessage> log_messages(const std::vector<std::string>& lines);

}  // namespace roofcast
