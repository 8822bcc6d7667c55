#include "output.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "roofcast/base/format.hpp"
#include "roofcast/base/printable.hpp"

namespace roofcast::cli {
namespace {

constexpr int narrowest_page_columns = 60;
constexpr int widest_page_columns = 120;

std::string_view environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

TextStyle style_of_standard_output() {
  TextStyle style;
  if (isatty(STDOUT_FILENO) == 0) return style;
  style.colour = environment_variable("NO_COLOR").empty() && environment_variable("TERM") != "dumb";
  if (winsize size{}; ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    style.width_columns = std::clamp<int>(size.ws_col, narrowest_page_columns, widest_page_columns);
  }
  return style;
}

}  // namespace

void Output::print(const Report& report) const {
  print_text(json ? report.json() : to_text(report.document(), style_of_standard_output()));
}

void print_text(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    fail("cannot write the output: {}", std::generic_category().message(errno));
  }
}

void warn(std::string_view message) {
  std::fputs(formatted("roofcast: warning: {}\n", printable(message)).c_str(), stderr);
}

}  // namespace roofcast::cli
