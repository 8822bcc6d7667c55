#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "roofcast/description/read/program.hpp"

namespace roofcast::description {

/// Holds the names that are visible while a program is read, and parses the expressions over them.
class Scope {
 public:
  /// Declares the built-in names. Only those that are known before the launch are visible.
  explicit Scope(Program& program);

  /// Throws if the innermost block has the name already.
  int declare(Variable variable);
  void show(int slot) { visible_.push_back(slot); }
  void open() { block_starts_.push_back(visible_.size()); }
  void close();
  [[nodiscard]] int slot_of(const expression::Lexeme& name) const;
  [[nodiscard]] std::vector<std::string> names() const;

  /// Parses an expression of numbers alone.
  NodeId parse_plain(expression::Scanner& scanner);
  /// Parses an expression that may use arrays. `parts` allows a whole array in registers, or a row of one.
  NodeId parse_value(expression::Scanner& scanner, bool parts = false);

  [[nodiscard]] Program& program() const { return program_; }

 private:
  NodeId parse(expression::Scanner& scanner, bool in_kernel);
  void check(NodeId id, bool parts) const;
  void check_element(NodeId id, bool parts) const;

  Program& program_;
  std::vector<int> visible_;
  std::vector<std::size_t> block_starts_{0};
};

/// Reads a kernel's statements up to the end of the scanner's text.
std::vector<Statement> parse_statements(expression::Scanner& scanner, Scope& scope);

/// Reads "shared float a[N], b[N]" and the like, up to the semicolon. False if none starts here.
bool parse_declarations(expression::Scanner& scanner, Scope& scope, std::vector<Statement>& statements);

/// Returns the words that a declaration can start with.
std::vector<std::string> declaration_words();

/// Returns null for a word that is no type.
const ElementType* element_type(std::string_view word);

/// Returns the variables from outside the loop that its body assigns to.
std::vector<Carried> carried_variables(const Program& program, const Statement& loop);

}  // namespace roofcast::description
