// These functions tell how much of a card's memory a program gets. docs/devices.md states the rules.
#pragma once

#include <cstdint>

#include "roofcast/device/device.hpp"

namespace roofcast {

/// Returns what the driver reports as the card's total, as in cudaDeviceProp::totalGlobalMem.
std::int64_t reported_memory_bytes(const Device& device);

/// One program can allocate the reported total, less its context.
std::int64_t usable_memory_bytes(const Device& device);

/// Estimates the reported total of a card of which only the nominal size is known.
double estimated_reported_bytes(const Device& device);

}  // namespace roofcast
