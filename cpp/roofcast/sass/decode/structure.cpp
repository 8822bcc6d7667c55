#include <algorithm>
#include <functional>
#include <utility>

#include "roofcast/base/format.hpp"
#include "roofcast/sass/decode/passes.hpp"

namespace roofcast::sass {
namespace {

using Graph = std::vector<std::vector<int>>;

/// Orders a function's basic blocks so that every loop is contiguous and all other edges lead forwards, staying close
/// to the order of the addresses. A loop is a strongly connected set; without the edges to its head, it is ordered
/// in the same way. This needs no dominators, and so copes with loops that have several entries.
class Ordering {
 public:
  Ordering(const Graph& successors, const Graph& predecessors, Function& function)
      : successors_(successors),
        predecessors_(predecessors),
        function_(function),
        set_of_(successors.size(), -1),
        seen_(successors.size(), -1) {}

  void order(int entry) {
    std::fill(set_of_.begin(), set_of_.end(), sets_);
    order_set(entry, sets_++, 0);
  }

 private:
  /// Lists the members of a set that `start` reaches, each after all that it leads to.
  std::vector<int> post_order(int start, int set) {
    std::vector<int> finished;
    std::vector<std::pair<int, std::size_t>> stack{{start, 0}};
    seen_[start] = set;
    while (!stack.empty()) {
      const auto [basic_block, edge] = stack.back();
      const std::vector<int>& next = successors_[basic_block];
      if (edge == next.size()) {
        finished.push_back(basic_block);
        stack.pop_back();
        continue;
      }
      ++stack.back().second;
      if (set_of_[next[edge]] == set && std::exchange(seen_[next[edge]], set) != set) stack.emplace_back(next[edge], 0);
    }
    return finished;
  }

  /// Moves all that can reach `head` out of `set` into a new one, and tells whether that is a loop.
  bool split_component(int head, int set, int outer_head) {
    bool cyclic = false;
    set_of_[head] = sets_++;
    for (std::vector<int> open{head}; !open.empty() && head != outer_head;) {
      const int basic_block = open.back();
      open.pop_back();
      for (const int before : predecessors_[basic_block]) {
        cyclic |= before == head;
        if (set_of_[before] != set || seen_[before] != set) continue;
        set_of_[before] = set_of_[head];
        open.push_back(before);
      }
    }
    return cyclic;
  }

  void order_set(int start, int set, int depth) {
    if (depth > max_loop_nesting) fail("loops are nested more than {} deep", max_loop_nesting);
    const std::vector<int> finished = post_order(start, set);
    for (auto head = finished.rbegin(); head != finished.rend(); ++head) {
      if (set_of_[*head] != set) continue;
      if (!split_component(*head, set, depth > 0 ? start : -1)) {
        function_.nodes.push_back({*head});
        continue;
      }
      const auto loop = static_cast<int>(function_.loops.size()), begin = static_cast<int>(function_.nodes.size());
      function_.loops.push_back({begin});
      order_set(*head, set_of_[*head], depth + 1);
      function_.loops[loop].end = static_cast<int>(function_.nodes.size());
      function_.nodes[begin].loop = loop;
    }
  }

  const Graph& successors_;
  const Graph& predecessors_;
  Function& function_;
  std::vector<int> set_of_;
  std::vector<int> seen_;
  int sets_ = 0;
};

std::vector<int> function_entries(const DecodedKernel& kernel) {
  std::set<int> entries{0};
  bool indirect = false;
  for (const Instruction& instruction : kernel.instructions) {
    if (instruction.exit == Exit::call) entries.insert(instruction.targets[0]);
    indirect |= instruction.exit == Exit::call_register;
  }
  for (const auto& [name, index] : kernel.code.labels) {
    if (indirect && !name.starts_with('.') && index >= 0 && index < kernel.instructions.size()) entries.insert(index);
  }
  return {entries.begin(), entries.end()};
}

/// Returns the basic block of each instruction.
std::vector<int> split_into_basic_blocks(DecodedKernel& kernel, const std::vector<int>& entries) {
  const auto count = static_cast<int>(kernel.instructions.size());
  std::vector<bool> starts(count + 1);
  for (const int entry : entries) starts[entry] = true;
  for (int i = 0; i < count; ++i) {
    if (kernel.instructions[i].exit != Exit::onward) starts[i + 1] = true;
    for (const int target : kernel.instructions[i].targets) starts[target] = true;
  }
  std::vector<int> basic_block_of(count);
  for (int i = 0; i < count; ++i) {
    if (starts[i]) kernel.basic_blocks.push_back({i});
    kernel.basic_blocks.back().end = i + 1;
    basic_block_of[i] = static_cast<int>(kernel.basic_blocks.size()) - 1;
  }
  return basic_block_of;
}

}  // namespace

void find_structure(DecodedKernel& kernel) {
  const std::vector<int> entries = function_entries(kernel), basic_block_of = split_into_basic_blocks(kernel, entries);
  const auto count = static_cast<int>(kernel.basic_blocks.size());
  const auto jumps = [](const Instruction& last) { return last.exit == Exit::branch || last.exit == Exit::table; };
  const auto goes_on = [&](int basic_block, const Instruction& last) {
    return falls_through(last) && basic_block + 1 < count;
  };
  Graph successors(count), predecessors(count);
  for (int basic_block = 0; basic_block < count; ++basic_block) {
    const Instruction& last = kernel.instructions[kernel.basic_blocks[basic_block].end - 1];
    for (const int target : jumps(last) ? last.targets : std::vector<int>{})
      successors[basic_block].push_back(basic_block_of[target]);
    if (goes_on(basic_block, last)) successors[basic_block].push_back(basic_block + 1);
    std::sort(successors[basic_block].begin(), successors[basic_block].end(), std::greater{});
    for (const int next : successors[basic_block]) predecessors[next].push_back(basic_block);
  }
  std::vector<int> node_of(count);
  for (const int entry : entries) {
    Function& function = kernel.functions.emplace_back(Function{entry});
    Ordering(successors, predecessors, function).order(basic_block_of[entry]);
    for (int i = 0; i < function.nodes.size(); ++i) node_of[function.nodes[i].basic_block] = i;
    for (Node& node : function.nodes) {
      const Instruction& last = kernel.last_of(node);
      if (goes_on(node.basic_block, last)) node.next = node_of[node.basic_block + 1];
      for (const int target : jumps(last) ? last.targets : std::vector<int>{})
        node.targets.push_back(node_of[basic_block_of[target]]);
    }
  }
}

}  // namespace roofcast::sass
