#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "roofcast/device/device.hpp"
#include "roofcast/device/names.hpp"

namespace roofcast {

/// Finds a built-in card by its short name or as nvidia-smi and PyTorch print it, or reads the card of a .toml file. A
/// name that is only near a known one is refused.
Device find_device(std::string_view name_or_path);

std::vector<Device> built_in_devices();

/// Says what a user's own card inherited that would be wrong for a GeForce card, and which sibling to inherit from
/// instead. The note is empty for a built-in card, and where its file leaves no such doubt.
std::string own_card_note(const Device& device);

/// Holds a card, or only an architecture, which is enough for occupancy and access patterns.
struct Target {
  std::string title;
  Architecture architecture;
  std::optional<Device> card;
};

Target target_of(const Device& device);

/// These take "sm_80", "8.0", or whatever find_device takes.
Target find_target(std::string_view name_or_path);
Architecture find_architecture(std::string_view name_or_path);

}  // namespace roofcast
