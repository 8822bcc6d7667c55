#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace roofcast::toolchain {

enum class FileKind : std::uint8_t { source, ptx, cubin, binary, disassembly, description, other_text };

struct Classified {
  FileKind kind;
  std::string bytes;  ///< Text is UTF-8 with no byte-order mark.
};

/// The bytes decide where they tell, and otherwise the name's ending does.
Classified classify(std::string bytes, const std::string& file_name);

/// Binaries and other text may be huge, so their bytes may be left unread and empty.
Classified classify_file(const std::string& path);

/// Returns C or PTX with blanks in place of its comments, so that lines keep their numbers.
std::string without_comments(std::string_view text);

}  // namespace roofcast::toolchain
