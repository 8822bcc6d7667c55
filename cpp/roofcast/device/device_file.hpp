#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "roofcast/device/built_in_files.hpp"
#include "roofcast/device/figures.hpp"

namespace roofcast {

inline constexpr std::int64_t max_device_file_bytes = 1 << 20;
inline constexpr int max_inheritance_depth = 16;

/// Tells whether this ends in .toml or has a folder in it.
bool names_device_file(std::string_view name_or_path);

Device load_device(const std::string& path);

/// `path` names the text in messages, gives the default name, and is where a relative `inherits` starts.
Device parse_device(std::string_view text, const std::string& path);

Device load_device(const BuiltInFile& file);
Architecture load_architecture(const BuiltInFile& file);

/// Writes a file with every figure and source, which inherits nothing and reads back as the same device.
std::string device_file_text(const Device& device);

/// Writes a file that inherits from `parent` and states only the chosen figures.
std::string device_layer_text(const Device& device, std::string_view parent,
                              const std::function<bool(const Figure&)>& is_stated);

}  // namespace roofcast
