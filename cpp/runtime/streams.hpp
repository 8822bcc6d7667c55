#pragma once

#include <functional>
#include <map>
#include <memory>

#include "runtime.hpp"

namespace roofcast::runtime {

/// A call does this once its turn has come, which in a graph is at each launch.
using Work = std::function<void(const messages::Queue&)>;

/// This is cudaGraphNodeType.
enum NodeType : std::uint8_t {
  kernel_node,
  copy_node,
  fill_node,
  host_node,
  graph_node,
  empty_node,
  wait_node,
  record_node,
  allocation_node = 10,
  free_node,
  memory_operations_node,
};

/// This is cudaLaunchAttributeValue, which kernel nodes and streams have too.
using AttributeValue = std::array<unsigned, 16>;

/// Lists an attribute as uncounted if it would change the time.
const AttributeValue& checked_attribute(int id, const AttributeValue* value);

struct Node;
struct Capture;

/// This says how far a stream had come in a capture.
struct CapturePoint {
  std::shared_ptr<Capture> capture{};
  std::vector<Node*> needs{};  ///< The next node depends on these.
};

struct Stream : CapturePoint {
  messages::Queue queue;
  int priority = 0;
  std::map<int, AttributeValue> attributes{};
};

/// Also takes null and the constants of the legacy and the per-thread default stream.
Stream& stream_of(Stream* handle);

/// Does the work, or adds it to the graph that the stream is capturing.
void submit(Stream* stream, const Work& work, NodeType type = kernel_node);

/// This calls a function of the program's. It is also cudaHostNodeParams.
struct HostWork {
  void (*function)(void*);
  void* data;

  void operator()(const messages::Queue& queue) const;
};

struct Event;

/// This records an event, or waits for it.
struct EventWork {
  Event* event = nullptr;
  bool waits = false;

  void operator()(const messages::Queue& queue) const;
};

/// Throws if there is no such event.
Event& event_of(void* handle);

/// The next wait asks what kernels have printed.
void expect_printing();
void host_waits(const messages::Wait& wait);
void wait_for(Stream* stream);

}  // namespace roofcast::runtime
