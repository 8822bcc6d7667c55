// How much of a card's memory a program gets. docs/devices.md states the rules.
#pragma once

#include <cstdint>

#include "roofcast/device/device.hpp"

namespace roofcast {

/// What the driver reports as the card's total, as in cudaDeviceProp::totalGlobalMem.
std::int64_t reported_memory_bytes(const Device& device);

/// What one program can allocate: the reported total, less its context.
std::int64_t usable_memory_bytes(const Device& device);

/// The reported total of a card of which only the nominal size is known.
double estimated_reported_bytes(const Device& device);

}  // namespace roofcast
