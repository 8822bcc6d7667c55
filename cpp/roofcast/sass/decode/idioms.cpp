// No GPU has an integer divider. For a divisor that it does not know, the compiler builds a reciprocal through floats,
// from an I2F that rounds up (.RP) to a multiply-high (IMAD.HI). Each division is then one more multiply-high and some
// corrections. 64-bit operands take that way if their upper halves are zero, and otherwise call a subroutine.
#include "roofcast/sass/decode/idioms.hpp"

#include <algorithm>
#include <set>

namespace roofcast::sass {
namespace {

/// A division by a constant does without these adds, comparisons and moves, counted in the code of CUDA 13.
struct Corrections {
  int per_reciprocal = 0;
  int per_division = 0;
};
constexpr Corrections unsigned_corrections{4, 5};
constexpr Corrections signed_corrections{6, 10};

bool opcode_starts_with(const Statement& statement, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return statement.opcode.starts_with(prefix); });
}

bool has_long_integer(const Statement& statement) { return statement.has("U64") || statement.has("S64"); }

bool starts_reciprocal(const Statement& statement) {
  return statement.name.ends_with("I2F") && statement.has("RP") && !statement.has("F64");
}

bool starts_long_division(const Statement& statement) {
  return starts_reciprocal(statement) && has_long_integer(statement);
}

/// Returns what an instruction shows by itself.
Idiom own_idiom(const Statement& statement) {
  if (opcode_starts_with(statement, {"MOV", "UMOV", "IMAD.MOV"})) return Idiom::move;
  if (opcode_starts_with(statement, {"LDC", "ULDC", "HFMA2.MMA"})) return Idiom::constant_move;
  if (opcode_starts_with(statement, {"FADD", "DADD", "HADD2", "FFMA", "DFMA"})) return Idiom::float_add;
  if (statement.name == "CALL") return Idiom::call;
  if (statement.opcode.starts_with("F2F.F32.F64")) return Idiom::double_to_float;
  if (statement.name == "I2F" || statement.name == "F2I") {
    if (statement.has("F64")) return Idiom::double_integer;
    if (has_long_integer(statement)) return Idiom::long_conversion;
    return statement.name == "I2F" ? Idiom::integer_to_float : Idiom::float_to_integer;
  }
  if (statement.has("F64")) return Idiom::none;
  if (statement.name == "FRND") return Idiom::float_to_integer;
  return statement.name == "F2F" ? Idiom::float_to_float : Idiom::none;
}

/// Picks the instructions of divisions out of the other work on their source lines, with which they are interleaved.
class DivisionFinder {
 public:
  explicit DivisionFinder(Idiom quotient) : quotient_(quotient) {}

  /// Takes the instructions in the order of the code. Returns Idiom::none for one that is part of no division.
  Idiom next(const Statement& statement, const Site& site) {
    if (in_subroutine_) {
      in_subroutine_ = statement.name != "RET";
      return Idiom::division_overhead;
    }
    if (starts_long_division(statement)) {
      in_subroutine_ = true;
      return Idiom::long_division;
    }
    if (starts_reciprocal(statement)) {
      lines_.emplace(site.file, site.line);
      corrections_ = statement.has("U32") || statement.has("U16") ? unsigned_corrections : signed_corrections;
      ++multiplies_;
      ++high_multiplies_;
      others_ += corrections_.per_reciprocal;
      return Idiom::division_overhead;
    }
    return lines_.contains({site.file, site.line}) ? on_dividing_line(statement) : Idiom::none;
  }

 private:
  static Idiom take_one_of(int& count) {
    if (count == 0) return Idiom::none;
    --count;
    return Idiom::division_overhead;
  }

  Idiom on_dividing_line(const Statement& statement) {
    if (statement.opcode.starts_with("IMAD.HI")) {
      if (high_multiplies_ > 0) return take_one_of(high_multiplies_);
      others_ += corrections_.per_division;
      return quotient_;
    }
    if (opcode_starts_with(statement, {"MUFU.RCP", "F2I.FTZ.U32"})) return Idiom::division_overhead;
    if (statement.opcode == "IMAD") return take_one_of(multiplies_);
    const bool corrects = opcode_starts_with(
        statement, {"IABS", "ISETP", "IADD", "VIADD", "IMAD.MOV", "IMAD.IADD", "LOP3", "SEL", "MOV"});
    return corrects ? take_one_of(others_) : Idiom::none;
  }

  Idiom quotient_;
  std::set<std::pair<int, int>> lines_;  ///< These divide. Each is a file and a line.
  Corrections corrections_;
  // These count the instructions that the divisions seen so far have still to come.
  int multiplies_ = 0;
  int high_multiplies_ = 0;
  int others_ = 0;
  bool in_subroutine_ = false;
};

}  // namespace

void tag_idioms(const std::vector<Statement>& statements, DecodedKernel& kernel) {
  const auto fills_array = [](const Statement& statement) {
    return statement.name == "STL" && !statement.marked_spill;
  };
  const auto any = [&](const auto& test) { return std::any_of(statements.begin(), statements.end(), test); };
  const Idiom local_store = any(fills_array) ? local_store_idiom(statements) : Idiom::none;
  DivisionFinder divisions(any(starts_long_division) ? Idiom::narrowed_division : Idiom::division);
  for (std::size_t index = 0; index < statements.size(); ++index) {
    const Statement& statement = statements[index];
    Instruction& instruction = kernel.instructions[index];
    Idiom& idiom = instruction.operation.idiom;
    idiom = divisions.next(statement, instruction.site);
    if (idiom == Idiom::none) idiom = fills_array(statement) ? local_store : own_idiom(statement);
  }
}

}  // namespace roofcast::sass
