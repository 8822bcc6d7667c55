#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "roofcast/device/built_in_files.hpp"

namespace roofcast {

// These find the built-in file that a name means. Each throws, with the nearest names, if there is none.
const BuiltInFile& card_file(std::string_view name);
const BuiltInFile& architecture_file(std::string_view name);
const BuiltInFile& link_file(std::string_view name);

/// Tells whether this is written like "sm_80", "compute_90a" or "8.0", and so names no card.
bool names_architecture(std::string_view name);

/// Tells whether the name is like that of a GeForce card, known or not.
bool names_geforce_card(std::string_view name);

std::vector<std::string> built_in_device_names();
std::vector<std::string> built_in_architecture_names();  ///< The oldest comes first.
std::vector<std::string> built_in_link_names();

}  // namespace roofcast
