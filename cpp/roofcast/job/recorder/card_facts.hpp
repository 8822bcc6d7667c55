#pragma once

#include "roofcast/device/device.hpp"
#include "roofcast/job/recorder/messages.hpp"

namespace roofcast::recorder {

/// Describes the card as CUDA would.
messages::Hello::Reply facts_of(const Device& device);

}  // namespace roofcast::recorder
