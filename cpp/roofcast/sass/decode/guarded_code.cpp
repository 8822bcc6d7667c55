#include "roofcast/sass/decode/guarded_code.hpp"

#include <algorithm>

namespace roofcast::sass {
namespace {

void add_code(const DecodedKernel& kernel, const Node& node, GuardedCode& code) {
  code.instructions += kernel.basic_blocks[node.basic_block].end - kernel.basic_blocks[node.basic_block].begin;
  code.has_loop |= node.loop >= 0;
}

GuardedCode code_behind(const DecodedKernel& kernel, const Function& function, int branch, bool taken) {
  constexpr std::uint8_t wanted = 1;
  constexpr std::uint8_t other = 2;
  std::vector<std::uint8_t> ways(function.nodes.size());
  GuardedCode code;
  for (int index = branch; index < std::ssize(ways); ++index) {
    const Node& node = function.nodes[index];
    const bool first = index == branch;
    if (node.next > index) ways[node.next] |= first ? (taken ? other : wanted) : ways[index];
    for (const int target : node.targets) {
      if (first && target <= index) return {};
      ways[target] |= first ? (taken ? wanted : other) : ways[index];
    }
    if (first ? !taken : ways[index] != wanted) continue;
    if (!first) add_code(kernel, node, code);
    if (const Instruction& last = kernel.last_of(node); last.exit == Exit::call) {
      for (const Node& called : kernel.functions[kernel.function_at(last.targets[0])].nodes)
        add_code(kernel, called, code);
    }
  }
  return code;
}

}  // namespace

GuardedCode guarded_code(const DecodedKernel& kernel, int basic_block, bool taken) {
  for (const Function& function : kernel.functions) {
    const auto node = std::find_if(function.nodes.begin(), function.nodes.end(),
                                   [&](const Node& each) { return each.basic_block == basic_block; });
    if (node != function.nodes.end())
      return code_behind(kernel, function, static_cast<int>(node - function.nodes.begin()), taken);
  }
  return {};
}

}  // namespace roofcast::sass
