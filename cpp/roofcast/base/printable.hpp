#pragma once

#include <string>
#include <string_view>

namespace roofcast {

/// Spells out control codes, as in \x1b, so that no input can steer a terminal. Lines and tabs stay.
std::string printable(std::string_view text);

}  // namespace roofcast
