#pragma once

#include <string>

namespace roofcast {

/// Returns a text file's bytes as UTF-8 with no byte-order mark. UTF-16 is known by its mark, and if it is cut within a
/// character, the text ends before that.
std::string utf8_text(std::string bytes);

}  // namespace roofcast
