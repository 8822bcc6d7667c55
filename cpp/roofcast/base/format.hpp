#pragma once

#include <fmt/core.h>

#include <string>

#include "roofcast/base/error.hpp"

namespace roofcast {

std::string formatted_from(fmt::string_view pattern, fmt::format_args args);

/// Works as fmt::format does, but fmt's implementation is compiled once and not into every file.
template <class... Args>
std::string formatted(fmt::format_string<Args...> pattern, Args&&... args) {
  return formatted_from(pattern, fmt::make_format_args(args...));
}

/// Throws an Error with a formatted message.
template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> pattern, Args&&... args) {
  throw Error(formatted_from(pattern, fmt::make_format_args(args...)));
}

}  // namespace roofcast
