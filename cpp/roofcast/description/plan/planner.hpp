#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "roofcast/description/plan/instructions.hpp"
#include "roofcast/description/plan/plan.hpp"

// In planning, a *setting* gives a program its parameters. The *planner* runs it once on *symbols*, where every index
// is a *linear* sum of *atoms* with a *range*. The result is a *plan*: *actions* in loops and under *guards*, with a
// *reference* for each access.
namespace roofcast::description {

/// Holds what an expression gives: a formula where there is one, and in any case where its operands came from.
struct Value {
  std::optional<Linear> form;
  Arithmetic type = Arithmetic::integer;
  std::int64_t lanes = 1;   ///< A slice has this length.
  std::uint16_t waits = 0;  ///< The loads behind it have these tokens.
  Dependence varies = 0;    ///< It varies with these loops, beyond those of the formula.
  Dependence serial = 0;
};

/// Runs a program's statements once, on symbols, and notes the instructions. A loop's body runs once as well.
class Planner {
 public:
  /// `in_memory` marks, by slot, the private arrays that are indexed at run time. The planner marks any more it finds.
  Planner(const Program& program, const Setting& setting, std::vector<bool>& in_memory);
  Plan run() &&;

 private:
  /// Holds the state of a variable.
  struct Cell {
    Value value;
    std::vector<Linear> sides;
    std::int64_t bytes = 0;
    int guard = -1;                     ///< This guard was in force where it was declared.
    std::optional<std::int64_t> place;  ///< Its first use sets the buffer, or the offset within its space.
  };

  /// A frame is the function body, or a loop that is being planned.
  struct Frame {
    std::vector<Action> body;
    int loop = -1;
    int outer_guard = -1;
    std::vector<int> indexed_slots;  ///< Its counter indexes these private arrays.
  };

  /// Describes a subscripted array. The index counts elements, and its lanes are the slice's length.
  struct Element {
    int slot = 0;
    Value index;
    int rank = 0;  ///< It counts the subscripts so far.
    std::size_t offset = 0;
  };

  struct Trips {
    Value start;
    Linear step;
    Linear distance;
    std::int64_t progress = 1;  ///< An iteration takes this much off the distance.
  };

  /// Holds an integer that all threads and iterations share, and that needs no instruction.
  struct Folded {
    std::int64_t value = 0;
    bool runtime = false;
  };

  // These are defined in statements.cpp.
  void execute(const std::vector<Statement>& statements);
  void execute(const Statement& statement);
  void declare(const Statement& statement);
  void assign(const Element& target, NodeId source);
  void branch(const Statement& statement);
  void enter_guard(const Value& condition, bool negated);
  void add_conditions(Guard& guard, const Linear& form, bool negated) const;
  Action& add(Action action);
  void add(const Recipe& recipe, const Value& result);
  void add_control(Control control);
  int site(std::size_t offset, std::optional<Direction> direction = {});

  // These are defined in loops.cpp.
  void loop(const Statement& statement);
  std::optional<Trips> count_trips(const Statement& statement, const Value& start);
  void repeat(const Statement& statement, const Value& start);
  bool plan_loop(const Statement& statement, const Trips& trips);
  std::optional<Linear> gap_at(const Statement& statement, const std::optional<Linear>& counter, bool quietly);
  std::optional<Linear> enter_carried(const Carried& carried, const Linear& counter, std::optional<double> trips);
  void add_loop_control(float per_run);
  void close_loop(const Statement& statement, const Trips& trips, std::size_t first_reference);

  // These are defined in values.cpp.
  [[nodiscard]] std::optional<Folded> fold(NodeId id) const;
  Value evaluate(NodeId id);
  Value evaluate_quietly(NodeId id);
  std::int64_t evaluate_count(NodeId id, std::string_view what, std::int64_t least, std::int64_t most);
  Value number(Number value, bool runtime = false);
  Value choose(const Node& node);
  Value logical(const Node& node);
  Value sum(const Node& node);
  Value operate(const Node& node, Value left, Value right);
  Value combined(Op op, std::size_t offset, const Value& left, const Value& right);
  Value converted(Value value, Arithmetic type);
  [[nodiscard]] std::optional<Number> constant_of(const Value& value) const;
  [[nodiscard]] Arithmetic common_type(std::initializer_list<const Value*> operands) const;
  [[nodiscard]] Dependence loops_of(const Value& value) const;

  // These are defined in memory.cpp.
  [[nodiscard]] bool in_registers(int slot) const;
  Element element(NodeId id);
  Value read(NodeId id, Op how = Op::subscript);
  Value read_registers(const Element& source);
  void write(const Element& target, Value value);
  Value atomic(const Node& node);
  Reference reference(const Element& element, Direction direction);
  Action& add_access(const Reference& reference, const Value& needs);
  void add_address_arithmetic(const Reference& reference, const Value& needs);
  Value load(const Reference& reference, const Element& source, const Value& needs);
  void note_private_index(int slot, const Value& subscript);
  std::optional<Linear> merged_under_guard(const Cell& cell, const Value& value);
  std::int64_t place(int slot);

  // These are defined in intrinsics.cpp.
  void call(const Statement& statement);
  void arithmetic(const Statement& statement);
  void copy_async(const Statement& statement);
  void move_matrices(const Statement& statement, Direction direction);
  void multiply_matrices(const Statement& statement, bool warp_group);
  void wait_for(Token token, NodeId outstanding);

  [[nodiscard]] int depth() const { return static_cast<int>(frames_.size()) - 1; }
  [[nodiscard]] Dependence open_loops() const { return (1U << depth()) - 1; }
  [[nodiscard]] Dependence guard_depends() const { return guard_ < 0 ? 0 : plan_.guards[guard_].depends; }

  const Program& program_;
  const Setting& setting_;
  const std::vector<bool> in_memory_;
  std::vector<bool>& needs_memory_;
  Plan plan_;
  std::vector<Cell> cells_;
  std::vector<Frame> frames_;
  std::vector<std::size_t> site_keys_;
  std::size_t statement_offset_ = 0;
  int guard_ = -1;
  int held_registers_ = 0;
  int statements_run_ = 0;
  int repeating_ = 0;  ///< So many loops around here stay rolled, but are planned one iteration at a time.
  int quiet_ = 0;      ///< Above 0, evaluation notes no instructions.
  Token next_token_ = 0;
  std::uint16_t loaded_tokens_ = 0;
  std::int64_t constant_bytes_ = 0;
};

}  // namespace roofcast::description
