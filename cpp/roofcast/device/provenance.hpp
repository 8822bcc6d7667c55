#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "roofcast/device/device.hpp"

namespace roofcast {

/// `given` is a user's value with no stated kind. A `fitted` one makes the model match measured times.
/// `missing` exists only while files are being read.
enum class SourceKind : std::uint8_t { datasheet, measured, borrowed, estimated, given, fitted, missing };
inline constexpr std::array<std::string_view, 6> source_kind_names{"datasheet", "measured", "borrowed",
                                                                   "estimated", "given",    "fitted"};

constexpr std::string_view name_of(SourceKind kind) { return source_kind_names.at(static_cast<int>(kind)); }

struct Origin {
  SourceKind kind = SourceKind::missing;
  std::string source;
};

struct SourcedValue {
  double value = 0;
  Origin origin;
};

struct Provenance {
  std::vector<Origin> origins;  ///< They are in the order of figures().
};

/// A device that was not read from a file has only given figures.
const Origin& origin_of(const Device& device, std::string_view key);

/// Returns a sentence for a prediction's assumptions about the figures that were borrowed or estimated, or an empty
/// string if none was. Only keys that start with one of `key_prefixes` count, as in {"dram.", "latency_cycles.l2"}; all
/// do if there are none.
std::string borrowed_figures_note(const Device& device, const std::vector<std::string_view>& key_prefixes = {});

}  // namespace roofcast
