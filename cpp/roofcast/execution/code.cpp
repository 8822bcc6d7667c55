#include "roofcast/execution/code.hpp"

#include <algorithm>

#include "roofcast/base/scan.hpp"
#include "roofcast/sass/decode/passes.hpp"

namespace roofcast::execution {
namespace {

void add_nodes(Code& code, int function) {
  const sass::DecodedKernel& kernel = code.kernel;
  const auto first = static_cast<int>(code.nodes.size());
  code.entries.push_back(first);
  for (const sass::Node& original : kernel.functions[function].nodes) {
    const sass::BasicBlock& block = kernel.basic_blocks[original.basic_block];
    FlowNode node{function, block.begin, block.end, original.next < 0 ? function_end : first + original.next};
    const Instruction& last = code.last_of(node);
    for (const int target : original.targets) node.targets.push_back(first + target);
    if (last.exit == Exit::call) node.callees = {kernel.function_at(last.targets[0])};
    for (int callee = 1; last.exit == Exit::call_register && callee < std::ssize(kernel.functions); ++callee)
      node.callees.push_back(callee);
    for (const int callee : node.callees) code.callers[callee].push_back(static_cast<int>(code.nodes.size()));

    node.successors = node.targets;
    if (sass::falls_through(last)) node.successors.push_back(node.next);
    if (last.exit == Exit::give_back || (last.exit == Exit::end && !last.traps))
      node.successors.push_back(function_end);
    code.nodes.push_back(std::move(node));
  }
}

void avoid_traps(std::vector<FlowNode>& nodes) {
  const auto is_doomed = [&](int node) { return node != function_end && nodes[node].doomed; };
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node)
    node->doomed = std::ranges::all_of(node->successors, is_doomed);
  for (FlowNode& node : nodes) std::erase_if(node.successors, is_doomed);
}

/// Lists the nodes from which a function's end can be reached, each after all that lead to it on a search from there.
std::vector<int> backward_post_order(const std::vector<FlowNode>& nodes) {
  std::vector<std::vector<int>> predecessors(nodes.size() + 1);  // The first are those of the ends.
  for (int node = 0; node < std::ssize(nodes); ++node) {
    for (const int next : nodes[node].successors) predecessors[next + 1].push_back(node);
  }
  std::vector<int> order;
  std::vector<bool> seen(nodes.size());
  for (std::vector<int> open{function_end}; !open.empty();) {
    std::vector<int>& left = predecessors[open.back() + 1];
    if (left.empty()) {
      order.push_back(open.back());
      open.pop_back();
      continue;
    }
    if (!seen[left.back()]) open.push_back(left.back());
    seen[left.back()] = true;
    left.pop_back();
  }
  return order;
}

/// Follows Cooper, Harvey and Kennedy's "A Simple, Fast Dominance Algorithm", on the reversed graph.
void find_post_dominators(std::vector<FlowNode>& nodes) {
  const std::vector<int> order = backward_post_order(nodes);
  std::vector<int> rank(nodes.size() + 1);
  for (int i = 0; i < std::ssize(order); ++i) rank[order[i] + 1] = i;
  const auto common = [&](int a, int b) {
    while (a != b) {
      int& earlier = rank[a + 1] < rank[b + 1] ? a : b;
      earlier = nodes[earlier].post_dominator;
    }
    return a;
  };
  for (FlowNode& node : nodes) node.endless = !node.doomed;
  for (bool changed = true; std::exchange(changed, false);) {
    for (auto index = order.rbegin() + 1; index != order.rend(); ++index) {
      FlowNode& node = nodes[*index];
      std::optional<int> found;
      for (const int next : node.successors) {
        if (next == function_end || !nodes[next].endless) found = found ? common(*found, next) : next;
      }
      changed |= std::exchange(node.endless, false) || node.post_dominator != found;
      node.post_dominator = found.value_or(function_end);
    }
  }
}

void find_controllers(std::vector<FlowNode>& nodes) {
  for (int branch = 0; branch < std::ssize(nodes); ++branch) {
    for (int node : nodes[branch].successors) {
      for (; node != function_end && node != nodes[branch].post_dominator; node = nodes[node].post_dominator)
        nodes[node].controllers.push_back(branch);
    }
  }
}

}  // namespace

Code::Code(const KernelCode& listing)
    : kernel(sass::decode_for_execution(listing)),
      callers(kernel.functions.size()),
      belongs_to_compiler(kernel.functions.size()) {
  for (int function = 0; function < std::ssize(kernel.functions); ++function) add_nodes(*this, function);
  for (const auto& [name, instruction] : kernel.code.labels) {
    if (!contains(name, "__cuda_sm") && !contains(name, "__internal_")) continue;
    if (const int function = kernel.function_at(instruction); function > 0) belongs_to_compiler[function] = true;
  }
  avoid_traps(nodes);
  find_post_dominators(nodes);
  find_controllers(nodes);
}

}  // namespace roofcast::execution
