// This file has graphs as wholes: they are made, copied, instantiated, updated and launched.
#include "graphs.hpp"

#include <algorithm>
#include <set>

#include "captures.hpp"
#include "ranges/ranges.hpp"

namespace roofcast::runtime {
namespace {

struct Graphs {
  std::set<const Graph*> live;
  std::map<const Graph*, std::shared_ptr<Graph>> handed_out;
};

Graph* child_of(const Node& node) {
  const auto* work = node.work.target<GraphWork>();
  return work != nullptr ? work->graph.get() : nullptr;
}

Node* find_copy(const Graph& graph, const Node* original) {
  if (const auto found = graph.copies.find(original); found != graph.copies.end()) return found->second;
  for (const Node& node : graph.nodes) {
    if (Node* found = child_of(node) != nullptr ? find_copy(*child_of(node), original) : nullptr) return found;
  }
  return nullptr;
}

Graph* instantiate(const Graph* graph, std::uint64_t flags) {
  const std::shared_ptr<Graph> runnable = copy_of(graph_of(graph));
  require(put_in_order(*runnable));
  runnable->flags = flags;
  return hand_out(runnable);
}

/// This is cudaGraphExecUpdateResultInfo.
struct UpdateResult {
  enum : int { success, topology_changed = 2, type_changed } result = success;
  const Node* node = nullptr;
  const Node* from_node = nullptr;
};

/// Nodes are paired in the order that they were added. With `applies`, each takes the parameters of its partner.
UpdateResult update(Graph& runnable, const Graph& graph, bool applies) {
  if (runnable.nodes.size() != graph.nodes.size()) return {UpdateResult::topology_changed};
  std::unordered_map<const Node*, Node*> partners;
  auto next = runnable.nodes.begin();
  for (const Node& node : graph.nodes) partners[&node] = &*next++;
  for (const Node& node : graph.nodes) {
    Node& own = *partners[&node];
    if (own.type != node.type) return {UpdateResult::type_changed, &node};
    if (own.needs.size() != node.needs.size()) return {UpdateResult::topology_changed, &node};
    for (size_t i = 0; i < node.needs.size(); ++i) {
      if (own.needs[i].from != partners[node.needs[i].from])
        return {UpdateResult::topology_changed, &node, node.needs[i].from};
    }
    if (child_of(node) != nullptr) {
      if (const UpdateResult inner = update(*child_of(own), *child_of(node), applies);
          inner.result != UpdateResult::success)
        return inner;
    } else if (applies) {
      own.work = node.work;
    }
  }
  if (applies) runnable.user_objects = graph.user_objects;
  return {};
}

struct InstantiateParameters {
  std::uint64_t flags;
  Stream* upload_stream;
  Node* failed_node;
  enum : int { success, invalid_structure = 2 } result;
};

}  // namespace

std::shared_ptr<Graph> new_graph() {
  std::shared_ptr<Graph> graph(new Graph,
                               [](const Graph* ended) { lasting<Graphs>().live.erase(ended), delete ended; });
  lasting<Graphs>().live.insert(graph.get());
  return graph;
}

Graph* hand_out(std::shared_ptr<Graph> graph) {
  Graph* handle = graph.get();
  lasting<Graphs>().handed_out[handle] = std::move(graph);
  return handle;
}

void destroy_graph(const Graph* handle) { require(!lasting<Graphs>().handed_out.extract(handle).empty()); }

Graph& graph_of(const Graph* handle) {
  return require(lasting<Graphs>().live.contains(handle)), *const_cast<Graph*>(handle);
}

Node& node_of(const Node* handle) { return require(handle != nullptr), *const_cast<Node*>(handle); }

std::shared_ptr<Graph> copy_of(const Graph& original) {
  std::shared_ptr<Graph> graph = new_graph();
  graph->user_objects = original.user_objects;
  for (const Node& node : original.nodes) graph->copies[&node] = &graph->nodes.emplace_back(node);
  for (Node& node : graph->nodes) {
    node.graph = graph.get();
    for (Edge& edge : node.needs) edge.from = graph->copies[edge.from];
    if (child_of(node) != nullptr) node.work = GraphWork{copy_of(*child_of(node))};
  }
  return graph;
}

bool put_in_order(Graph& graph) {
  std::unordered_map<const Node*, bool> placed;  // A node that is known but not placed is on the path.
  std::vector<std::pair<Node*, size_t>> path;    // Each has the number of its needs that have been followed.
  graph.order.clear();
  for (Node& last : graph.nodes) {
    if (child_of(last) != nullptr && !put_in_order(*child_of(last))) return false;
    if (placed.try_emplace(&last, false).second) path.emplace_back(&last, 0);
    while (!path.empty()) {
      const auto [node, followed] = path.back();
      ++path.back().second;
      if (followed == node->needs.size()) {
        placed[node] = true, graph.order.push_back(node), path.pop_back();
      } else if (const auto [need, is_new] = placed.try_emplace(node->needs[followed].from, false); is_new) {
        path.emplace_back(node->needs[followed].from, 0);
      } else if (!need->second) {
        return false;
      }
    }
  }
  return true;
}

Node& copy_in(const Graph* graph, const Node* original) { return node_of(find_copy(graph_of(graph), original)); }

ROOFCAST_EXPORT int cudaGraphCreate(Graph** graph, unsigned flags) {
  return runtime_call([&] { require(graph != nullptr && flags == 0), *graph = hand_out(new_graph()); });
}
ROOFCAST_EXPORT int cudaGraphClone(Graph** clone, const Graph* graph) {
  return runtime_call([&] { put(clone, hand_out(copy_of(graph_of(graph)))); });
}
ROOFCAST_EXPORT int cudaGraphNodeFindInClone(Node** copy, const Node* original, const Graph* clone) {
  return runtime_call([&] { put(copy, &copy_in(clone, original)); });
}
ROOFCAST_EXPORT int cudaGraphDestroy(const Graph* graph) {
  return runtime_call([&] { destroy_graph(graph); });
}
ROOFCAST_ALIAS(cudaGraphExecDestroy, cudaGraphDestroy);

ROOFCAST_EXPORT int cudaGraphInstantiate(Graph** runnable, const Graph* graph, std::uint64_t flags) {
  return runtime_call([&] { put(runnable, instantiate(graph, flags)); });
}
ROOFCAST_ALIAS(cudaGraphInstantiateWithFlags, cudaGraphInstantiate);
ROOFCAST_EXPORT int cuGraphInstantiate_v2(Graph** runnable, const Graph* graph) {
  return driver_call([&] { put(runnable, instantiate(graph, 0)); });
}
ROOFCAST_EXPORT int cudaGraphInstantiateWithParams(Graph** runnable, const Graph* graph, void* parameters) {
  return runtime_call([&] {
    require(parameters != nullptr);
    auto& own = *static_cast<InstantiateParameters*>(parameters);
    own.failed_node = nullptr, own.result = InstantiateParameters::invalid_structure;
    put(runnable, instantiate(graph, own.flags));
    own.result = InstantiateParameters::success;
  });
}
ROOFCAST_EXPORT int cudaGraphExecGetFlags(const Graph* runnable, std::uint64_t* flags) {
  constexpr std::uint64_t upload_flag = 2;
  return runtime_call([&] { put(flags, graph_of(runnable).flags & ~upload_flag); });
}

ROOFCAST_EXPORT int cudaGraphExecUpdate(const Graph* runnable, const Graph* graph, void* result) {
  return runtime_call([&] {
    const UpdateResult trial = update(graph_of(runnable), graph_of(graph), false);
    put_if_wanted(static_cast<UpdateResult*>(result), trial);
    require(trial.result == UpdateResult::success, Status::update_failure);
    update(graph_of(runnable), graph_of(graph), true);
  });
}

ROOFCAST_EXPORT int cudaGraphUpload(const Graph* runnable, Stream* stream) {
  return runtime_call([&] { graph_of(runnable), stream_of(stream); });
}
ROOFCAST_EXPORT int cudaGraphLaunch(const Graph* runnable, Stream* stream) {
  note_caller();
  return runtime_call([&] {
    const auto found = lasting<Graphs>().handed_out.find(runnable);
    require(found != lasting<Graphs>().handed_out.end());
    submit(stream, GraphWork{is_captured(stream_of(stream)) ? copy_of(*runnable) : found->second}, graph_node);
  });
}

}  // namespace roofcast::runtime
