#pragma once

#include "roofcast/sass/arguments/bound_launch.hpp"
#include "roofcast/sass/decode/effect.hpp"

namespace roofcast::sass {

/// Reads up to four bytes of a buffer. Random contents are a hash of the place, so a place always gives the same.
u32 read_contents(const Contents& contents, u64 seed, i64 offset_bytes, int bytes);

/// Reads up to four bytes of a string, with zeros outside it.
u32 read_bytes(const std::string& data, i64 offset_bytes, int bytes);

/// Says what unstated contents are taken to be, as in "integers below 100".
std::string_view describe_unstated(Element element);

}  // namespace roofcast::sass
