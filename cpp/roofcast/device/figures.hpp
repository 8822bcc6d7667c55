#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "roofcast/base/units.hpp"
#include "roofcast/device/device.hpp"

namespace roofcast {

struct FigureRange {
  double least = 0;
  double most = 0;
  bool power_of_two = false;
};

/// Describes one number of a Device. The table of these drives reading, checking, listing, changing and writing
/// devices.
struct Figure {
  using Member = std::variant<int*, std::int64_t*, double*>;

  std::string_view key;  ///< The key is the member's path, as in "dram.bytes_per_second".
  Member (*member)(Device&);
  Unit unit;
  FigureRange range;
  std::string_view meaning;
  std::string_view follows;  ///< The figure scales with this earlier one, unless it is stated too.
  double unstated = 0;       ///< If positive, it is the H100's value, for files that do not give the figure.

  [[nodiscard]] std::size_t index() const;
  [[nodiscard]] double value_in(const Device& device) const;

  /// Throws if the value is out of range.
  void assign(Device& device, double value) const;
};

std::span<const Figure> figures();

/// Takes a key or a short alias, such as clock or l2_size, in any letter case. It throws with a suggestion.
const Figure& find_figure(std::string_view key);

/// Tells whether find_figure would find it.
bool is_figure(std::string_view key);

/// Lists every key and alias, for suggestions.
std::vector<std::string> figure_keys();

/// Changes one figure, and with it those that follow it: a changed clock moves all the clocks.
Device with_figure(Device device, std::string_view key, double value);

/// The value may have a unit ("2TB/s") or be a multiple of the present one ("1.5x").
Device with_figure(Device device, std::string_view key, std::string_view value);

}  // namespace roofcast
