// With these calls programs add a graph's nodes, and read and change their parameters.
#include "copies.hpp"
#include "modules.hpp"
#include "node_parameters.hpp"

namespace roofcast::runtime {
namespace {

using Needs = Node* const*;

void add_given_node(Node** node, const Graph* graph, Needs needs, size_t count, NodeType type, Work work,
                    const std::uint64_t* data = nullptr) {
  require(node != nullptr);
  *node = &add_node(graph_of(graph), std::move(work), type, edges_from(graph_of(graph), needs, data, count));
}

Node& of_type(Node& node, NodeType type) { return require(node.type == type), node; }

/// A kernel keeps what its launch was given beside the grid, such as its cluster.
void replace_work(Node& node, NodeType type, Work work) {
  Work earlier = std::exchange(of_type(node, type).work, std::move(work));
  if (const auto* child = node.work.target<GraphWork>()) require(put_in_order(*child->graph));
  const auto* before = earlier.target<KernelWork>();
  auto* now = node.work.target<KernelWork>();
  if (before == nullptr || now == nullptr) return;
  LaunchShape shape = before->shape;
  shape.grid = now->shape.grid, shape.block = now->shape.block,
  shape.dynamic_shared_bytes = now->shape.dynamic_shared_bytes;
  now->shape = shape;
  apply_attributes(node);
}

/// This is cudaGraphNodeParams.
struct AnyParameters {
  int type;
  alignas(8) std::array<int, 2> reserved;
  const void* own;  ///< The structure of the node's type begins here.

  [[nodiscard]] NodeType node_type() const {
    return require(type >= 0 && type <= UINT8_MAX), static_cast<NodeType>(type);
  }

  [[nodiscard]] Work work() const {
    constexpr int words_before_copy = 2;
    if (type == graph_node || type == wait_node || type == record_node || type == free_node)
      return work_from(node_type(), own);
    return work_from(node_type(), &own + (type == copy_node ? words_before_copy : 0));
  }
};

}  // namespace

/// Defines the calls that add a node of this type, and that read and change it in a graph and in an instantiated one.
#define ROOFCAST_NODE_CALLS(Name, type, Get, Set)                                                               \
  ROOFCAST_EXPORT int cudaGraphAdd##Name##Node(Node** node, const Graph* graph, Needs needs, size_t count,      \
                                               const void* parameters) {                                        \
    return runtime_call([&] { add_given_node(node, graph, needs, count, type, work_from(type, parameters)); }); \
  }                                                                                                             \
  ROOFCAST_EXPORT int cudaGraph##Name##Node##Get(const Node* node, void* parameters) {                          \
    return runtime_call([&] { write_parameters(of_type(node_of(node), type), parameters); });                   \
  }                                                                                                             \
  ROOFCAST_EXPORT int cudaGraph##Name##Node##Set(const Node* node, const void* parameters) {                    \
    return runtime_call([&] { replace_work(node_of(node), type, work_from(type, parameters)); });               \
  }                                                                                                             \
  ROOFCAST_EXPORT int cudaGraphExec##Name##Node##Set(const Graph* runnable, const Node* node,                   \
                                                     const void* parameters) {                                  \
    return runtime_call([&] { replace_work(copy_in(runnable, node), type, work_from(type, parameters)); });     \
  }

ROOFCAST_NODE_CALLS(Kernel, kernel_node, GetParams, SetParams)
ROOFCAST_NODE_CALLS(Memcpy, copy_node, GetParams, SetParams)
ROOFCAST_NODE_CALLS(Memset, fill_node, GetParams, SetParams)
ROOFCAST_NODE_CALLS(Host, host_node, GetParams, SetParams)
ROOFCAST_NODE_CALLS(ChildGraph, graph_node, GetGraph, SetParams)
ROOFCAST_NODE_CALLS(EventWait, wait_node, GetEvent, SetEvent)
ROOFCAST_NODE_CALLS(EventRecord, record_node, GetEvent, SetEvent)
ROOFCAST_NODE_CALLS(MemAlloc, allocation_node, GetParams, SetParams)
ROOFCAST_NODE_CALLS(MemFree, free_node, GetParams, SetParams)

/// Defines the calls for a copy that is given by the further parameters, of which `work` makes its work.
#define ROOFCAST_COPY_NODE_CALLS(Form, work, ...)                                                                    \
  ROOFCAST_EXPORT int cudaGraphAddMemcpyNode##Form(Node** node, const Graph* graph, Needs needs, size_t count,       \
                                                   __VA_ARGS__) {                                                    \
    return runtime_call([&] { add_given_node(node, graph, needs, count, copy_node, work); });                        \
  }                                                                                                                  \
  ROOFCAST_EXPORT int cudaGraphMemcpyNodeSetParams##Form(const Node* node, __VA_ARGS__) {                            \
    return runtime_call([&] { replace_work(node_of(node), copy_node, work); });                                      \
  }                                                                                                                  \
  ROOFCAST_EXPORT int cudaGraphExecMemcpyNodeSetParams##Form(const Graph* runnable, const Node* node, __VA_ARGS__) { \
    return runtime_call([&] { replace_work(copy_in(runnable, node), copy_node, work); });                            \
  }

ROOFCAST_COPY_NODE_CALLS(1D, copying({to}, {from}, {bytes}, kind), Address to, Address from, size_t bytes, int kind)
ROOFCAST_COPY_NODE_CALLS(ToSymbol, copying_to_symbol(symbol, from, bytes, offset, kind), const void* symbol,
                         Address from, size_t bytes, size_t offset, int kind)
ROOFCAST_COPY_NODE_CALLS(FromSymbol, copying_from_symbol(to, symbol, bytes, offset, kind), Address to,
                         const void* symbol, size_t bytes, size_t offset, int kind)

ROOFCAST_EXPORT int cudaGraphAddEmptyNode(Node** node, const Graph* graph, Needs needs, size_t count) {
  return runtime_call([&] { add_given_node(node, graph, needs, count, empty_node, {}); });
}
ROOFCAST_EXPORT int cudaGraphAddNode_v2(Node** node, const Graph* graph, Needs needs, const std::uint64_t* data,
                                        size_t count, const void* parameters) {
  return runtime_call([&] {
    const auto& any = given<AnyParameters>(parameters);
    add_given_node(node, graph, needs, count, any.node_type(), any.work(), data);
  });
}
ROOFCAST_EXPORT int cudaGraphAddNode_v1(Node** node, const Graph* graph, Needs needs, size_t count,
                                        const void* parameters) {
  return cudaGraphAddNode_v2(node, graph, needs, nullptr, count, parameters);
}
ROOFCAST_EXPORT int cudaGraphNodeSetParams(const Node* node, const void* parameters) {
  return runtime_call([&] {
    const auto& any = given<AnyParameters>(parameters);
    replace_work(node_of(node), any.node_type(), any.work());
  });
}
ROOFCAST_EXPORT int cudaGraphExecNodeSetParams(const Graph* runnable, const Node* node, const void* parameters) {
  return runtime_call([&] {
    const auto& any = given<AnyParameters>(parameters);
    replace_work(copy_in(runnable, node), any.node_type(), any.work());
  });
}

ROOFCAST_EXPORT int cudaGraphNodeGetType(const Node* node, int* type) {
  return runtime_call([&] { put(type, node_of(node).type); });
}
ROOFCAST_EXPORT int cudaGraphNodeSetEnabled(const Graph* runnable, const Node* node, unsigned enabled) {
  return runtime_call([&] {
    Node& own = copy_in(runnable, node);
    require(own.type <= fill_node), own.enabled = enabled != 0;
  });
}
ROOFCAST_EXPORT int cudaGraphNodeGetEnabled(const Graph* runnable, const Node* node, unsigned* enabled) {
  return runtime_call([&] { put(enabled, copy_in(runnable, node).enabled); });
}

ROOFCAST_EXPORT int cudaGraphKernelNodeSetAttribute(const Node* node, int id, const AttributeValue* value) {
  return runtime_call([&] {
    of_type(node_of(node), kernel_node).attributes[id] = checked_attribute(id, value);
    apply_attributes(node_of(node));
  });
}
ROOFCAST_EXPORT int cudaGraphKernelNodeGetAttribute(const Node* node, int id, AttributeValue* value) {
  return runtime_call([&] { put(value, of_type(node_of(node), kernel_node).attributes[id]); });
}
ROOFCAST_EXPORT int cudaGraphKernelNodeCopyAttributes(const Node* to, const Node* from) {
  return runtime_call([&] {
    of_type(node_of(to), kernel_node).attributes = of_type(node_of(from), kernel_node).attributes;
    apply_attributes(node_of(to));
  });
}

}  // namespace roofcast::runtime
