#pragma once

#include "roofcast/device/device.hpp"
#include "roofcast/job/recorder/messages.hpp"

namespace roofcast::recorder {

/// Describes the card as CUDA would.
messages::Hello::Reply facts_of(const Device& device);

/// Counts the clusters that the card holds at once, if an SM has room for `blocks_per_sm` of their blocks.
int resident_clusters(const Device& device, int cluster_blocks, int blocks_per_sm);

}  // namespace roofcast::recorder
