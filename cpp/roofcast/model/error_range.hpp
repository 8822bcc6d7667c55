#pragma once

#include <optional>
#include <string_view>

#include "roofcast/device/device.hpp"
#include "roofcast/model/prediction.hpp"

namespace roofcast {

/// Returns where the real time is likely to lie, from models/error-ranges.toml. Returns nothing for a card without
/// measurements, and nothing if any of its figures differs from the built-in card's.
std::optional<ErrorRange> error_range(const Device& device, std::string_view bottleneck, double seconds);

/// Returns the text of that file, which cmake/devices.cmake compiles in.
std::string_view error_ranges_text();

}  // namespace roofcast
