#pragma once

#include <toml++/toml.h>

#include <string_view>

namespace roofcast {

/// Works as toml::parse does, but is safe on any text. Throws a toml::parse_error.
toml::table parse_toml(std::string_view text);

}  // namespace roofcast
