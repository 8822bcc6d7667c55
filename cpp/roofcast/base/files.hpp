#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace roofcast {

inline constexpr std::int64_t max_file_bytes = std::int64_t{2} << 30;

/// Reads a regular file. Throws if it cannot be read or is larger than `limit_bytes`.
std::string read_file(const std::string& path, std::int64_t limit_bytes = max_file_bytes);

/// Reads its first bytes, however large it is.
std::string read_file_start(const std::string& path, std::int64_t most_bytes);

/// Replaces the file whole or not at all, and keeps its permissions. A link is followed, and a pipe is written to.
void write_file(const std::string& path, std::string_view bytes);

}  // namespace roofcast
