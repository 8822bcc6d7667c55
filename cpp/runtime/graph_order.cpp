// A graph's branches get streams of their own, which events join as its edges say.
#include <algorithm>
#include <map>
#include <unordered_map>
#include <vector>

#include "graphs.hpp"
#include "host_clock.hpp"
#include "roofcast/job/host_costs.hpp"

namespace roofcast::runtime {
namespace {

/// The streams and events of branches are numbered from here, far above the program's own.
constexpr int first_branch_number = 1 << 19;

struct Branches {
  std::map<std::pair<int, size_t>, int> streams;  ///< They are found by the launch's stream and their place.
  int next_event = first_branch_number;

  int stream_of(int launching_stream, size_t place) {
    const int next = first_branch_number + static_cast<int>(streams.size());
    return place == 0 ? launching_stream : streams.try_emplace({launching_stream, place}, next).first->second;
  }
};

struct PlacedNode {
  size_t branch = 0;
  int event = 0;
  bool awaited = false;  ///< Another branch waits for it.
};

struct Placement {
  std::unordered_map<const Node*, PlacedNode> nodes;
  std::vector<const Node*> last_nodes;  ///< There is one for each branch.
};

/// A node continues the first branch that ends in one of its needs, or else begins one.
Placement place_in_branches(const Graph& graph, int& next_event) {
  Placement placed;
  for (const Node* node : graph.order) {
    size_t branch = placed.last_nodes.size();
    for (const Edge& need : node->needs) {
      const size_t needs_branch = placed.nodes.at(need.from).branch;
      if (placed.last_nodes[needs_branch] == need.from) branch = std::min(branch, needs_branch);
    }
    (branch == placed.last_nodes.size() ? placed.last_nodes.emplace_back() : placed.last_nodes[branch]) = node;
    for (const Edge& need : node->needs) placed.nodes[need.from].awaited |= placed.nodes[need.from].branch != branch;
    placed.nodes[node] = {branch, next_event++};
  }
  return placed;
}

}  // namespace

void GraphWork::operator()(const messages::Queue& queue) const {
  if (!queue.from_graph)
    charge(host_costs::graph_seconds + host_costs::graph_node_seconds * static_cast<double>(graph->order.size()));
  auto& branches = lasting<Branches>();
  const auto queue_of = [&](size_t branch) {
    return messages::Queue{branches.stream_of(queue.stream, branch), queue.blocking && branch == 0, true};
  };
  const int start_event = branches.next_event++;
  const Placement placed = place_in_branches(*graph, branches.next_event);
  if (placed.last_nodes.size() > 1) send(messages::Mark{start_event}, queue_of(0));
  for (const Node* node : graph->order) {
    const auto [branch, event, awaited] = placed.nodes.at(node);
    const messages::Queue own = queue_of(branch);
    if (node->needs.empty() && branch != 0) send(messages::Wait{start_event}, own);
    for (const Edge& edge : node->needs) {
      if (const PlacedNode& need = placed.nodes.at(edge.from); need.branch != branch)
        send(messages::Wait{need.event}, own);
    }
    if (node->enabled && node->work) node->work(own);
    if (awaited) send(messages::Mark{event}, own);
  }
  for (size_t branch = 1; branch < placed.last_nodes.size(); ++branch)
    send(messages::Wait{.stream = queue_of(branch).stream}, queue_of(0));
  branches.next_event = start_event;  // Child graphs took the numbers after these.
}

}  // namespace roofcast::runtime
