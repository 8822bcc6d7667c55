// Follows what a kernel stores in local memory back through its registers.
#include <algorithm>
#include <map>
#include <span>
#include <tuple>

#include "roofcast/sass/decode/idioms.hpp"

namespace roofcast::sass {
namespace {

/// Says where a value comes from. A result is of the latest kind among its operands.
enum class Provenance : std::uint8_t { argument, table, own };

/// Counts the registers that each of an instruction's values spans.
int value_words(const Statement& statement) {
  if (statement.has("128")) return 4;
  return statement.has("64") || statement.has("WIDE") || statement.name.starts_with('D') ? 2 : 1;
}

bool only_copies(const Statement& statement) {
  const std::string_view name = statement.name;
  return name == "LDC" || name == "LDCU" || name == "ULDC" || name == "MOV" || name == "UMOV" || name == "PRMT" ||
         statement.opcode.starts_with("IMAD.MOV") || statement.opcode.starts_with("IMAD.U32");
}

bool names_register(const Operand& operand) {
  if (operand.is(Operand::Kind::predicate)) return operand.named.index != true_predicate;
  return !operand.named.zero() || !operand.added.zero();
}

class RegisterProvenance {
 public:
  [[nodiscard]] Provenance of(const Operand& operand, int words = 1) const {
    Provenance latest = operand.has("SR_") ? Provenance::own : Provenance::argument;
    for (const Register named : {operand.named, operand.added}) {
      for (int word = 0; word < words; ++word) {
        if (const auto found = held_.find(key_of(operand, named.plus(word))); found != held_.end())
          latest = std::max(latest, found->second);
      }
    }
    return latest;
  }

  [[nodiscard]] Provenance of_all(std::span<const Operand> operands) const {
    Provenance latest = Provenance::argument;
    for (const Operand& operand : operands) latest = std::max(latest, of(operand));
    return latest;
  }

  void run(const Statement& statement) {
    const std::span<const Operand> operands = statement.operands;
    if (operands.size() < 2 || operands[0].is(Operand::Kind::address)) return;
    // A shuffle or atomic names a predicate before its result, and a comparison or sum may name one after it.
    const bool atomic = statement.name.starts_with("ATOM");
    const bool two_results = operands[1].is(Operand::Kind::predicate) ||
                             (operands[0].is(Operand::Kind::predicate) && (atomic || statement.name == "SHFL"));
    const std::span<const Operand> results = operands.first(two_results ? 2 : 1);
    const std::span<const Operand> sources = operands.subspan(results.size());

    Provenance made = of_all(sources);
    if (statement.guard) made = std::max({made, of(*statement.guard), of_all(results)});
    const bool literal = std::none_of(sources.begin(), sources.end(), [](const Operand& source) {
      return names_register(source) || (source.is(Operand::Kind::constant) && source.bank == 0);
    });
    if (literal || !only_copies(statement)) made = std::max(made, Provenance::table);
    if (atomic || statement.name == "LD" || statement.name == "LDL" || statement.name.starts_with("LDS"))
      made = Provenance::own;
    for (const Operand& result : results) {
      const int words = result.is(Operand::Kind::predicate) ? 1 : value_words(statement);
      for (int word = 0; word < words && names_register(result); ++word)
        held_[key_of(result, result.named.plus(word))] = made;
    }
  }

 private:
  using Key = std::tuple<bool, bool, int>;

  static Key key_of(const Operand& operand, Register named) {
    return {operand.is(Operand::Kind::predicate), named.uniform, named.index};
  }

  std::map<Key, Provenance> held_;
};

}  // namespace

Idiom local_store_idiom(const std::vector<Statement>& statements) {
  RegisterProvenance registers;
  Provenance stored = Provenance::argument;
  for (const Statement& statement : statements) {
    if (statement.name != "STL" || statement.marked_spill || statement.operands.empty()) {
      registers.run(statement);
      continue;
    }
    // The stack pointer was lowered by arithmetic, so an address counts only where it differs between threads.
    if (registers.of_all(statement.operands) == Provenance::own) return Idiom::none;
    if (statement.guard && registers.of(*statement.guard) == Provenance::own) return Idiom::none;
    const Operand& value = statement.operands.back();
    stored = std::max(stored, names_register(value) ? registers.of(value, value_words(statement)) : Provenance::table);
  }
  if (stored == Provenance::own) return Idiom::none;
  return stored == Provenance::argument ? Idiom::stores_argument : Idiom::stores_table;
}

}  // namespace roofcast::sass
