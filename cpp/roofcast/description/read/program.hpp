#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "roofcast/description/read/source.hpp"
#include "roofcast/expression/tree.hpp"
#include "roofcast/workload/access.hpp"

// Reading starts from the *source*, the code within a description's TOML. It becomes a *program* of *statements* over
// *variables*, whose names a *scope* resolves. A program holds for every configuration.
namespace roofcast::description {

using expression::Mistake;
using expression::no_node;
using expression::Node;
using expression::NodeId;
using expression::Op;

inline constexpr int description_version = 1;
inline constexpr std::int64_t max_description_bytes = 1 << 20;
inline constexpr int max_loop_depth = 16;
inline constexpr int max_statement_depth = 64;
inline constexpr int max_names = 4096;

/// They are in the order of C's conversions: an operation has the later type of its operands.
enum class Arithmetic : std::uint8_t { integer, f16, f32, f64 };

struct ElementType {
  std::string_view name = "int";
  int bytes = 4;
  Arithmetic arithmetic = Arithmetic::integer;
};

/// Every description starts with these slots. The first four stand for x, y and z in turn.
inline constexpr int thread_index_slot = 0;
inline constexpr int block_index_slot = 3;
inline constexpr int block_size_slot = 6;
inline constexpr int grid_size_slot = 9;
inline constexpr int warp_size_slot = 12;
inline constexpr int architecture_slot = 13;
inline constexpr int element_index_slot = 14;  ///< It holds the i of an array's contents.

/// A variable is anything with a name. Its index in Program::variables is its slot.
struct Variable {
  enum class Kind : std::uint8_t { built_in, parameter, argument, derived, registers, memory };

  std::string name;
  Kind kind = Kind::built_in;
  std::size_t offset = 0;
  ElementType type;
  /// Memory lies in this space, and registers go there if they are indexed at run time.
  Space space = Space::local;
  bool dynamic = false;  ///< It marks extern __shared__.
  bool restricted = false;
  bool read_only = false;
  std::vector<NodeId> sides;
  NodeId alignment = no_node;  ///< It counts bytes, and no access is wider.
  NodeId value = no_node;      ///< It gives a default, a formula, or the contents of an array in memory.

  [[nodiscard]] bool is_settable() const { return kind == Kind::parameter || kind == Kind::argument; }
};

enum class Intrinsic : std::uint8_t {
  // clang-format off
  barrier, warp_barrier, fence, assertion, arithmetic, copy_async, copy_commit, copy_wait,
  load_matrix, store_matrix, mma, warp_group_mma, warp_group_wait,
  // clang-format on
};

/// Describes a variable that a loop changes. `update` is set if each iteration only adds the same amount to it.
struct Carried {
  int slot = 0;
  NodeId update = no_node;
};

struct Statement {
  enum class Kind : std::uint8_t { declare, assign, evaluate, branch, loop, call, block };

  Kind kind = Kind::block;
  std::size_t offset = 0;
  int slot = -1;            ///< It names what is declared, or a loop's counter.
  NodeId target = no_node;  ///< An assignment writes to it.
  NodeId value = no_node;   ///< This is what is assigned or evaluated, or a counter's first value.
  NodeId condition = no_node;
  NodeId next = no_node;    ///< It gives a counter's next value.
  NodeId unroll = no_node;  ///< It comes from #pragma unroll, where 0 asks for all iterations.
  Intrinsic intrinsic = Intrinsic::barrier;
  std::vector<NodeId> arguments;
  std::vector<Statement> body;
  std::vector<Statement> otherwise;
  std::vector<Carried> carried;
};

/// Holds a description as it was read, before any parameter has a value.
struct Program {
  Source source;
  std::string name;
  expression::Tree tree;
  std::vector<Variable> variables;
  std::vector<Statement> body;
  std::vector<NodeId> grid;
  std::vector<NodeId> block;
  NodeId registers = no_node;
  NodeId max_registers = no_node;
  NodeId spilled_registers = no_node;
};

/// Returns the slot of the array or variable at the root of `a[i][j]`, or -1 if the node is something else.
inline int root_slot(const expression::Tree& tree, NodeId node) {
  while (tree[node].op == Op::subscript) node = tree[node].first;
  return tree[node].op == Op::variable ? tree[node].slot : -1;
}

/// Throws an Error with the file, line and column.
Program read_program(std::string_view text, const std::string& path);

}  // namespace roofcast::description
