#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <string>

#include "roofcast/base/printable.hpp"

namespace roofcast::cli {

/// This line appears on the terminal once the work has taken a second, and is wiped at its end.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (shown_) std::fputs("\r\033[K", stderr);
  }

  /// The cursor goes back to the line's start, so that what a running program prints replaces the line.
  void show(const std::string& text) {
    if (std::chrono::steady_clock::now() - start_ < std::chrono::seconds(1) || isatty(STDERR_FILENO) == 0) return;
    std::fprintf(stderr, "\033[K%.72s\r", printable(text).c_str());
    shown_ = true;
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool shown_ = false;
};

}  // namespace roofcast::cli
