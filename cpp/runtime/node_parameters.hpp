// Programs describe a graph's node by a structure, which differs with the node's type and at times with the interface.
#pragma once

#include "graphs.hpp"

namespace roofcast::runtime {

/// For a child graph, an event or memory to free, the parameters are the handle or the address.
Work work_from(NodeType type, const void* parameters);

/// Describes the node in the structure that `work_from` takes.
void write_parameters(Node& node, void* parameters);

/// Makes a kernel node's launch follow its attributes.
void apply_attributes(Node& node);

/// Writes a cudaMemAllocNodeParams, or for a node that frees the address.
void write_memory_parameters(const Node& node, void* parameters);

}  // namespace roofcast::runtime
