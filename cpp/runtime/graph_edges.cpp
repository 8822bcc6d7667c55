// This file has a graph's structure: which nodes it has, and which need which.
#include <algorithm>
#include <set>

#include "graphs.hpp"

namespace roofcast::runtime {
namespace {

struct Link {
  Node* from = nullptr;
  Node* to = nullptr;
  std::uint64_t data = 0;
};

template <class Test>
std::vector<Link> links_in(Graph& graph, Test is_wanted) {
  std::vector<Link> links;
  for (Node& node : graph.nodes) {
    for (const Edge& edge : node.needs) {
      if (is_wanted(edge.from)) links.push_back({edge.from, &node, edge.data});
    }
  }
  return links;
}

/// Without arrays to fill it tells how many there are. With them, `count` is first their length.
void list_links(const std::vector<Link>& links, Node** from, Node** to, std::uint64_t* data, size_t* count) {
  const size_t room = given<size_t>(count);
  if (from == nullptr && to == nullptr) return put(count, links.size());
  for (size_t i = 0; i < room; ++i) {
    const Link link = i < links.size() ? links[i] : Link{};
    require(data != nullptr || link.data == 0, Status::lossy_query);
    if (from != nullptr) from[i] = link.from;
    if (to != nullptr) to[i] = link.to;
    if (data != nullptr) data[i] = link.data;
  }
  *count = std::min(room, links.size());
}

void list_nodes(Graph& graph, bool only_roots, Node** nodes, size_t* count) {
  std::vector<Link> links;
  for (Node& node : graph.nodes) {
    if (!only_roots || node.needs.empty()) links.push_back({&node});
  }
  list_links(links, nodes, nullptr, nullptr, count);
}

size_t drop_need(Node& node, const Node* need) {
  return std::erase_if(node.needs, [&](const Edge& edge) { return edge.from == need; });
}

}  // namespace

std::vector<Edge> edges_from(const Graph& graph, Node* const* nodes, const std::uint64_t* data, size_t count) {
  require(nodes != nullptr || count == 0);
  require(count <= 1 || std::set(nodes, nodes + count).size() == count);
  std::vector<Edge> edges;
  for (size_t i = 0; i < count; ++i) {
    require(node_of(nodes[i]).graph == &graph);
    edges.push_back({nodes[i], data != nullptr ? data[i] : 0});
  }
  return edges;
}

Node& add_node(Graph& graph, Work work, NodeType type, std::vector<Edge> needs) {
  return graph.nodes.emplace_back(Node{std::move(work), type, std::move(needs), &graph});
}

ROOFCAST_EXPORT int cudaGraphDestroyNode(const Node* node) {
  return runtime_call([&] {
    Graph& graph = graph_of(node_of(node).graph);
    for (Node& other : graph.nodes) drop_need(other, node);
    std::erase_if(graph.copies, [&](const auto& pair) { return pair.second == node; });
    graph.nodes.remove_if([&](const Node& other) { return &other == node; });
  });
}

ROOFCAST_EXPORT int cudaGraphAddDependencies_v2(const Graph* graph, Node* const* from, Node* const* to,
                                                const std::uint64_t* data, size_t count) {
  return runtime_call([&] {
    require(count == 0 || (from != nullptr && to != nullptr));
    for (size_t i = 0; i < count; ++i) {
      Node& node = node_of(to[i]);
      require(node.graph == &graph_of(graph) && node_of(from[i]).graph == graph && from[i] != to[i]);
      require(std::ranges::count(node.needs, from[i], &Edge::from) == 0);
      node.needs.push_back({from[i], data != nullptr ? data[i] : 0});
    }
  });
}
ROOFCAST_EXPORT int cudaGraphRemoveDependencies_v2(const Graph* graph, Node* const* from, Node* const* to,
                                                   const std::uint64_t* /*data*/, size_t count) {
  return runtime_call([&] {
    require(count == 0 || (from != nullptr && to != nullptr));
    for (size_t i = 0; i < count; ++i)
      require(node_of(to[i]).graph == &graph_of(graph) && drop_need(*to[i], from[i]) > 0);
  });
}

ROOFCAST_EXPORT int cudaGraphGetNodes(const Graph* graph, Node** nodes, size_t* count) {
  return runtime_call([&] { list_nodes(graph_of(graph), false, nodes, count); });
}
ROOFCAST_EXPORT int cudaGraphGetRootNodes(const Graph* graph, Node** nodes, size_t* count) {
  return runtime_call([&] { list_nodes(graph_of(graph), true, nodes, count); });
}
ROOFCAST_EXPORT int cudaGraphGetEdges_v2(const Graph* graph, Node** from, Node** to, std::uint64_t* data,
                                         size_t* count) {
  return runtime_call(
      [&] { list_links(links_in(graph_of(graph), [](const Node*) { return true; }), from, to, data, count); });
}
ROOFCAST_EXPORT int cudaGraphNodeGetDependencies_v2(Node* node, Node** nodes, std::uint64_t* data, size_t* count) {
  return runtime_call([&] {
    std::vector<Link> links;
    for (const Edge& edge : node_of(node).needs) links.push_back({edge.from, node, edge.data});
    list_links(links, nodes, nullptr, data, count);
  });
}
ROOFCAST_EXPORT int cudaGraphNodeGetDependentNodes_v2(const Node* node, Node** nodes, std::uint64_t* data,
                                                      size_t* count) {
  return runtime_call([&] {
    const auto links = links_in(graph_of(node_of(node).graph), [&](const Node* from) { return from == node; });
    list_links(links, nullptr, nodes, data, count);
  });
}

// The first forms of these have no data on their edges.
ROOFCAST_EXPORT int cudaGraphAddDependencies_v1(const Graph* graph, Node* const* from, Node* const* to, size_t count) {
  return cudaGraphAddDependencies_v2(graph, from, to, nullptr, count);
}
ROOFCAST_EXPORT int cudaGraphRemoveDependencies_v1(const Graph* graph, Node* const* from, Node* const* to,
                                                   size_t count) {
  return cudaGraphRemoveDependencies_v2(graph, from, to, nullptr, count);
}
ROOFCAST_EXPORT int cudaGraphGetEdges_v1(const Graph* graph, Node** from, Node** to, size_t* count) {
  return cudaGraphGetEdges_v2(graph, from, to, nullptr, count);
}
ROOFCAST_EXPORT int cudaGraphNodeGetDependencies_v1(Node* node, Node** nodes, size_t* count) {
  return cudaGraphNodeGetDependencies_v2(node, nodes, nullptr, count);
}
ROOFCAST_EXPORT int cudaGraphNodeGetDependentNodes_v1(const Node* node, Node** nodes, size_t* count) {
  return cudaGraphNodeGetDependentNodes_v2(node, nodes, nullptr, count);
}

}  // namespace roofcast::runtime
