// This file alone holds fmt's implementation.
#define FMT_HEADER_ONLY
#include "roofcast/base/format.hpp"

#include <fmt/format.h>

namespace roofcast {

std::string formatted_from(fmt::string_view pattern, fmt::format_args args) { return fmt::vformat(pattern, args); }

}  // namespace roofcast
