#pragma once

#include <span>
#include <string_view>

namespace roofcast {

/// Holds a file of models/devices, which cmake/devices.cmake compiles in.
struct BuiltInFile {
  std::string_view folder;  ///< It is empty for a card, else "architectures" or "links".
  std::string_view name;    ///< The name leaves out ".toml".
  std::string_view text;
};

std::span<const BuiltInFile> built_in_files();

}  // namespace roofcast
