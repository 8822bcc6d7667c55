#pragma once

#include <list>
#include <unordered_map>

#include "streams.hpp"

namespace roofcast::runtime {

struct Graph;

struct Edge {
  Node* from = nullptr;
  std::uint64_t data = 0;  ///< This is a cudaGraphEdgeData.
};

struct Node {
  Work work;  ///< Its type, such as KernelWork, holds the node's parameters.
  NodeType type = empty_node;
  std::vector<Edge> needs{};
  Graph* graph = nullptr;
  std::map<int, AttributeValue> attributes{};
  bool enabled = true;
};

/// An instantiated graph is a copy of a graph, with an order.
struct Graph {
  std::list<Node> nodes{};
  std::unordered_map<const Node*, Node*> copies{};  ///< It has this graph's node for each of the one that it copies.
  std::vector<Node*> order{};                       ///< Each node comes after those that it needs.
  std::uint64_t flags = 0;
  std::vector<std::shared_ptr<void>> user_objects{};  ///< There is one for each reference.
};

struct GraphWork {
  std::shared_ptr<Graph> graph;

  void operator()(const messages::Queue& queue) const;
};

/// The program can use the graph by its address until it is destroyed.
std::shared_ptr<Graph> new_graph();
/// The graph then lasts until the program destroys it.
Graph* hand_out(std::shared_ptr<Graph> graph);
void destroy_graph(const Graph* handle);
/// Throws if there is no such graph.
Graph& graph_of(const Graph* handle);
Node& node_of(const Node* handle);

/// Child graphs are copied too.
std::shared_ptr<Graph> copy_of(const Graph& original);
/// Gives the graph and its children their order, and returns false if their nodes need each other in a cycle.
bool put_in_order(Graph& graph);
/// Returns the copy of a node of the original or of its children. Throws if there is none.
Node& copy_in(const Graph* graph, const Node* original);

/// `data` may be null. Throws unless the nodes are distinct and of this graph.
std::vector<Edge> edges_from(const Graph& graph, Node* const* nodes, const std::uint64_t* data, size_t count);
Node& add_node(Graph& graph, Work work, NodeType type, std::vector<Edge> needs);

/// These make the work of a node from a cudaMemAllocNodeParams, which gets the address, and from that address.
Work allocating_in_graph(void* parameters);
Work freeing_in_graph(Address address);

}  // namespace roofcast::runtime
