#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace roofcast::sass {

inline constexpr int zero_register = 255;  ///< It stands for RZ and URZ.
inline constexpr int true_predicate = 7;   ///< It stands for PT and UPT.

struct Register {
  int index = zero_register;
  bool uniform = false;

  [[nodiscard]] bool zero() const { return index == zero_register; }
  [[nodiscard]] Register plus(int words) const { return zero() ? *this : Register{index + words, uniform}; }
};

struct Operand {
  enum class Kind : std::uint8_t { word, value_register, predicate, number, constant, address, label };

  Kind kind = Kind::word;
  bool negated = false;
  bool inverted = false;  ///< It is written with ~ or !.
  bool absolute = false;
  Register named;         ///< Names the register or predicate, or in brackets the per-thread register.
  Register added;         ///< In brackets, this is the uniform register.
  int bank = 0;           ///< Only a constant has one.
  std::int64_t bits = 0;  ///< Holds a hexadecimal number, or the offset in brackets.
  std::optional<double> real{};
  std::string_view text{};  ///< Holds a word, a label's name, or what follows a register, as in ".H0_H0.reuse".

  [[nodiscard]] bool is(Kind other) const { return kind == other; }
  [[nodiscard]] bool has(std::string_view suffix) const { return text.find(suffix) != std::string_view::npos; }
};

/// Holds one line of disassembly in pieces, which point into its text.
struct Statement {
  std::optional<Operand> guard;
  std::string_view opcode;  ///< It includes its modifiers.
  std::string_view name;
  std::vector<std::string_view> modifiers;
  std::vector<Operand> operands;
  std::vector<std::string_view> branch_targets;  ///< A jump table has these.
  bool marked_spill = false;

  [[nodiscard]] bool has(std::string_view modifier) const;
  /// Returns the position in `choices` of the first modifier that is among them, or `otherwise`.
  [[nodiscard]] int choice(std::initializer_list<std::string_view> choices, int otherwise = -1) const;
  [[nodiscard]] const Operand* find(Operand::Kind kind, int skipped = 0) const;
};

/// Never throws: what it cannot read becomes a word.
Statement parse_statement(std::string_view text);

}  // namespace roofcast::sass
