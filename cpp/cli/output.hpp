#pragma once

#include <string_view>

#include "roofcast/report/report.hpp"

namespace roofcast::cli {

struct Output {
  bool json = false;

  /// Prints to standard output: JSON, or else text, with colour only on a terminal and without NO_COLOR.
  void print(const Report& report) const;
};

void print_text(std::string_view text);

/// Prints to standard error, so that it never mixes with the answer.
void warn(std::string_view message);

}  // namespace roofcast::cli
