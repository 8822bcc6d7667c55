#pragma once

#include <functional>
#include <list>

#include "runtime.hpp"

namespace roofcast::runtime {

/// A call does this once its turn has come, which in a graph is at each launch.
using Work = std::function<void(const messages::Queue&)>;

struct Node {
  Work work;
  int type = 0;  ///< This is a cudaGraphNodeType.
  bool enabled = true;
  const Node* original = nullptr;  ///< A node of an instantiated graph was copied from this one.
};

struct Graph {
  std::list<Node> nodes;
  Address id = 0;
};

enum NodeType : std::uint8_t { kernel_node, copy_node, fill_node, host_node, graph_node, empty_node };

struct Stream {
  messages::Queue queue;
  int priority = 0;
  Graph* capture = nullptr;
};

/// Null and the two small constants are the default stream.
Stream& stream_of(Stream* handle);

/// Does the work, or adds it to the graph that the stream is capturing.
void submit(Stream* stream, const Work& work, NodeType type = kernel_node);

/// The next wait asks what kernels have printed.
void expect_printing();
void host_waits(const messages::Wait& wait);
void wait_for(Stream* stream);

/// Ends the capture in every stream that has joined it.
void end_capture(const Graph* graph);

}  // namespace roofcast::runtime
