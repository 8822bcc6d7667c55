#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "roofcast/calibration/least_squares.hpp"

namespace roofcast::calibration {

inline constexpr int recording_format = 1;
inline constexpr std::size_t max_recording_bytes = 1 << 22;

using Cell = std::variant<double, std::string>;

/// Holds the rows of one microbenchmark. Whatever reads a column throws if it has no rows or holds text.
struct Table {
  std::string name;
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;

  [[nodiscard]] Table where(std::string_view column, const Cell& value) const;
  [[nodiscard]] Table up_to(std::string_view column, double most) const;
  [[nodiscard]] Table from(std::string_view column, double least) const;

  [[nodiscard]] Column numbers(std::string_view column) const;
  [[nodiscard]] double median(std::string_view column) const;
  [[nodiscard]] double least(std::string_view column) const;
  [[nodiscard]] double most(std::string_view column) const;
  [[nodiscard]] Line line(std::string_view x, std::string_view y) const;
};

/// Holds what the driver says about the card.
struct Card {
  std::string name;
  double compute_capability = 0;
  double sm_count = 0;
  double l2_bytes = 0;
  double dram_bytes = 0;
  double dram_bytes_per_second = 0;
  double max_mhz = 0;
};

/// Holds what `python -m roofcast.calibrate` measured. A microbenchmark that failed or did not apply has no table.
struct Recording {
  Card card;
  std::map<std::string, Table, std::less<>> tables;

  /// Returns null if there is none.
  [[nodiscard]] const Table* find(std::string_view name) const;
};

Recording parse_recording(std::string_view json);

}  // namespace roofcast::calibration
