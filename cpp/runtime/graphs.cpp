// Graphs are captured or built node by node. Their nodes run one after another, in the order that they were added.
#include <algorithm>

#include "copies.hpp"
#include "memory.hpp"
#include "modules.hpp"

namespace roofcast::runtime {
namespace {

struct KernelNode {
  const void* function;
  Sides grid, block;
  unsigned dynamic_shared_bytes;
  void** arguments;
  void** extra;
};

struct FillNode {
  Address address;
  size_t pitch_bytes;
  unsigned value, element_bytes;
  size_t width, height;
};

struct HostNode {
  void (*function)(void*);
  void* data;
};

template <class Value>
const Value& given(const void* pointer) {
  require(pointer != nullptr);
  return *static_cast<const Value*>(pointer);
}

Work kernel_work(const void* parameters) {
  const auto& node = given<KernelNode>(parameters);
  return launching(node.function, {node.grid, node.block, node.dynamic_shared_bytes}, node.arguments, node.extra);
}

Graph copy_of(const Graph* original) {
  Graph graph{{}, new_handle()};
  for (const Node& node : given<Graph>(original).nodes) graph.nodes.emplace_back(node).original = &node;
  return graph;
}

void run_graph(const Graph& graph, messages::Queue queue) {
  queue.from_graph = true;
  for (const Node& node : graph.nodes) {
    if (node.enabled) node.work(queue);
  }
}

void add_node(Node** handle, Graph* graph, Work work, NodeType type) {
  require(graph != nullptr);
  put(handle, &graph->nodes.emplace_back(Node{std::move(work), type}));
}

Node& copy_in(Graph* graph, const Node* original) {
  require(graph != nullptr);
  const auto found = std::find_if(graph->nodes.begin(), graph->nodes.end(),
                                  [&](const Node& node) { return node.original == original; });
  require(found != graph->nodes.end());
  return *found;
}

using Needs = const void*;

}  // namespace

ROOFCAST_EXPORT int cudaStreamBeginCapture(Stream* stream) {
  return runtime_call([&] {
    require(stream_of(stream).capture == nullptr, Status::illegal_state);
    stream_of(stream).capture = new Graph{{}, new_handle()};
  });
}
ROOFCAST_EXPORT int cudaStreamBeginCaptureToGraph(Stream* stream, Graph* graph) {
  return runtime_call([&] { stream_of(stream).capture = graph; });
}
ROOFCAST_EXPORT int cudaStreamEndCapture(Stream* stream, Graph** graph) {
  return runtime_call([&] {
    require(stream_of(stream).capture != nullptr, Status::illegal_state);
    put_if_wanted(graph, stream_of(stream).capture);
    end_capture(stream_of(stream).capture);
  });
}
ROOFCAST_EXPORT int cudaStreamGetCaptureInfo_v3(Stream* stream, int* status, Address* id, Graph** graph, Needs* needs,
                                                Needs* edges, size_t* count) {
  return runtime_call([&] {
    Graph* capture = stream_of(stream).capture;
    put(status, capture != nullptr), put_if_wanted(id, capture != nullptr ? capture->id : 0);
    put_if_wanted(graph, capture), put_if_wanted(needs, nullptr), put_if_wanted(edges, nullptr),
        put_if_wanted(count, 0);
  });
}
ROOFCAST_EXPORT int cudaStreamGetCaptureInfo_v2(Stream* stream, int* status, Address* id, Graph** graph, Needs* needs,
                                                size_t* count) {
  return cudaStreamGetCaptureInfo_v3(stream, status, id, graph, needs, nullptr, count);
}
ROOFCAST_EXPORT int cudaStreamIsCapturing(Stream* stream, int* status) {
  return cudaStreamGetCaptureInfo_v2(stream, status, nullptr, nullptr, nullptr, nullptr);
}
ROOFCAST_ALIAS(cudaStreamBeginCapture_ptsz, cudaStreamBeginCapture);
ROOFCAST_ALIAS(cuStreamBeginCapture_v2, cudaStreamBeginCapture);
ROOFCAST_ALIAS(cudaStreamEndCapture_ptsz, cudaStreamEndCapture);
ROOFCAST_ALIAS(cuStreamEndCapture, cudaStreamEndCapture);
ROOFCAST_ALIAS(cudaStreamGetCaptureInfo, cudaStreamGetCaptureInfo_v3);
ROOFCAST_ALIAS(cudaStreamGetCaptureInfo_ptsz, cudaStreamGetCaptureInfo_v3);
ROOFCAST_ALIAS(cuStreamGetCaptureInfo_v3, cudaStreamGetCaptureInfo_v3);
ROOFCAST_ALIAS(cudaStreamGetCaptureInfo_v2_ptsz, cudaStreamGetCaptureInfo_v2);
ROOFCAST_ALIAS(cudaStreamIsCapturing_ptsz, cudaStreamIsCapturing);
ROOFCAST_ALIAS(cuStreamIsCapturing, cudaStreamIsCapturing);

ROOFCAST_EXPORT int cudaGraphCreate(Graph** graph) {
  return runtime_call([&] { put(graph, new Graph{{}, new_handle()}); });
}
ROOFCAST_EXPORT int cudaGraphInstantiate(Graph** runnable, const Graph* graph) {
  return runtime_call([&] { put(runnable, new Graph(copy_of(graph))); });
}
ROOFCAST_EXPORT int cudaGraphExecUpdate(Graph* runnable, const Graph* graph, int* result) {
  return runtime_call([&] { put(runnable, copy_of(graph)), put_if_wanted(result, 0); });
}
ROOFCAST_EXPORT int cudaGraphDestroy(Graph* graph) {
  return runtime_call([&] { require(graph != nullptr), delete graph; });
}
ROOFCAST_EXPORT int cudaGraphLaunch(const Graph* graph, Stream* stream) {
  return runtime_call([&] {
    const Graph& runnable = given<Graph>(graph);
    if (stream_of(stream).capture == nullptr) return run_graph(runnable, stream_of(stream).queue);
    submit(stream, [runnable](const messages::Queue& queue) { run_graph(runnable, queue); }, graph_node);
  });
}
ROOFCAST_ALIAS(cuGraphCreate, cudaGraphCreate);
ROOFCAST_ALIAS(cudaGraphInstantiateWithFlags, cudaGraphInstantiate);
ROOFCAST_ALIAS(cudaGraphInstantiateWithParams, cudaGraphInstantiate);
ROOFCAST_ALIAS(cuGraphInstantiateWithFlags, cudaGraphInstantiate);
ROOFCAST_ALIAS(cudaGraphClone, cudaGraphInstantiate);
ROOFCAST_ALIAS(cuGraphExecUpdate_v2, cudaGraphExecUpdate);
ROOFCAST_ALIAS(cudaGraphExecDestroy, cudaGraphDestroy);
ROOFCAST_ALIAS(cuGraphDestroy, cudaGraphDestroy);
ROOFCAST_ALIAS(cuGraphExecDestroy, cudaGraphDestroy);
ROOFCAST_ALIAS(cudaGraphLaunch_ptsz, cudaGraphLaunch);
ROOFCAST_ALIAS(cuGraphLaunch, cudaGraphLaunch);

ROOFCAST_EXPORT int cudaGraphAddKernelNode(Node** node, Graph* graph, Needs /*needs*/, size_t /*count*/,
                                           const void* parameters) {
  return runtime_call([&] { add_node(node, graph, kernel_work(parameters), kernel_node); });
}
ROOFCAST_ALIAS(cuGraphAddKernelNode_v2, cudaGraphAddKernelNode);
ROOFCAST_EXPORT int cudaGraphAddMemcpyNode(Node** node, Graph* graph, Needs /*needs*/, size_t /*count*/,
                                           const void* parameters) {
  return runtime_call([&] { add_node(node, graph, copying_3d(parameters), copy_node); });
}
ROOFCAST_EXPORT int cudaGraphAddMemcpyNode1D(Node** node, Graph* graph, Needs /*needs*/, size_t /*count*/, Address to,
                                             Address from, size_t bytes) {
  return runtime_call([&] { add_node(node, graph, copying({to}, {from}, {bytes}), copy_node); });
}
ROOFCAST_EXPORT int cudaGraphAddMemsetNode(Node** node, Graph* graph, Needs /*needs*/, size_t /*count*/,
                                           const void* parameters) {
  return runtime_call([&] {
    const auto& [address, pitch, value, element_bytes, width, height] = given<FillNode>(parameters);
    add_node(node, graph, filling({address, pitch}, value, element_bytes, {width * element_bytes, height}), fill_node);
  });
}
ROOFCAST_EXPORT int cudaGraphAddHostNode(Node** node, Graph* graph, Needs /*needs*/, size_t /*count*/,
                                         const void* parameters) {
  return runtime_call([&] {
    const auto call = [host = given<HostNode>(parameters)] { host.function(host.data); };
    add_node(node, graph, [call](const messages::Queue&) { call_afterwards(call); }, host_node);
  });
}
ROOFCAST_EXPORT int cudaGraphAddChildGraphNode(Node** node, Graph* graph, Needs /*needs*/, size_t /*count*/,
                                               const Graph* child) {
  return runtime_call([&] {
    add_node(node, graph, [own = copy_of(child)](const messages::Queue& queue) { run_graph(own, queue); }, graph_node);
  });
}
ROOFCAST_EXPORT int cudaGraphAddEmptyNode(Node** node, Graph* graph) {
  return runtime_call([&] { add_node(node, graph, [](const messages::Queue&) {}, empty_node); });
}

ROOFCAST_EXPORT int cudaGraphKernelNodeSetParams(Node* node, const void* parameters) {
  return runtime_call([&] { require(node != nullptr), node->work = kernel_work(parameters); });
}
ROOFCAST_EXPORT int cudaGraphExecKernelNodeSetParams(Graph* runnable, const Node* node, const void* parameters) {
  return runtime_call([&] { copy_in(runnable, node).work = kernel_work(parameters); });
}
ROOFCAST_EXPORT int cudaGraphNodeSetEnabled(Graph* runnable, const Node* node, unsigned enabled) {
  return runtime_call([&] { copy_in(runnable, node).enabled = enabled != 0; });
}
ROOFCAST_EXPORT int cudaGraphNodeGetType(const Node* node, int* type) {
  return runtime_call([&] { put(type, given<Node>(node).type); });
}
ROOFCAST_EXPORT int cudaGraphGetNodes(Graph* graph, Node** nodes, size_t* count) {
  return runtime_call([&] {
    require(graph != nullptr && count != nullptr);
    *count = nodes == nullptr ? graph->nodes.size() : std::min(*count, graph->nodes.size());
    auto node = graph->nodes.begin();
    for (size_t i = 0; nodes != nullptr && i < *count; ++i) nodes[i] = &*node++;
  });
}
ROOFCAST_ALIAS(cuGraphGetNodes, cudaGraphGetNodes);
ROOFCAST_ALIAS(cudaGraphInstantiateWithParams_ptsz, cudaGraphInstantiate);
ROOFCAST_ALIAS(cudaStreamBeginCaptureToGraph_ptsz, cudaStreamBeginCaptureToGraph);
ROOFCAST_ALIAS(cudaStreamGetCaptureInfo_v3_ptsz, cudaStreamGetCaptureInfo_v3);

}  // namespace roofcast::runtime
