#include "roofcast/sass/decode/statement.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

#include "roofcast/base/text.hpp"

namespace roofcast::sass {
namespace {

constexpr auto nowhere = std::string_view::npos;

bool consume(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

template <class Number, class... Base>
bool consume_number(std::string_view& text, Number& value, Base... base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  if (error == std::errc{}) text.remove_prefix(end - text.data());
  return error == std::errc{};
}

std::optional<std::int64_t> hexadecimal(std::string_view text) {
  const bool negative = consume(text, "-");
  std::uint64_t value = 0;
  if (!consume(text, "0x") || !consume_number(text, value, 16)) return std::nullopt;
  return static_cast<std::int64_t>(negative ? 0 - value : value);
}

/// Reads R7, UR7, RZ, P1, UPT and their like from the front of `text`.
bool consume_register(std::string_view& text, std::string_view letter, std::string_view special, int special_index,
                      Register& result) {
  std::string_view rest = text;
  const bool uniform = consume(rest, "U");
  auto index = static_cast<unsigned>(special_index);
  if (!consume(rest, letter) || !(consume(rest, special) || consume_number(rest, index))) return false;
  if (index > static_cast<unsigned>(special_index) || !(rest.empty() || rest[0] == '.' || rest[0] == '|')) return false;
  result = {static_cast<int>(index), uniform};
  text = rest;
  return true;
}

/// Reads the last brackets, as in desc[UR4][R2.64+UR6+-0x10].
void read_brackets(std::string_view text, Operand& operand) {
  const std::size_t open = text.rfind('['), close = text.find(']', open);
  if (close == nowhere) return;
  operand.text = text.substr(close + 1);
  for (std::string_view term : split(text.substr(open + 1, close - open - 1), '+')) {
    if (Register named; consume_register(term, "R", "Z", zero_register, named)) {
      (named.uniform ? operand.added : operand.named) = named;
      if (!term.empty()) operand.text = term;
    } else {
      operand.bits = hexadecimal(term).value_or(operand.bits);
    }
  }
}

bool read_number(std::string_view text, Operand& operand) {
  if (const auto value = hexadecimal(text)) {
    operand.bits = *value;
    return true;
  }
  const double sign = consume(text, "-") ? -1 : 1;
  consume(text, "+");
  double value = std::numeric_limits<double>::quiet_NaN();
  if (text != "QNAN" && text != "SNAN" && !(consume_number(text, value) && text.empty())) return false;
  operand.real = sign * value;
  return true;
}

Operand read_operand(std::string_view text) {
  using Kind = Operand::Kind;
  Operand operand;
  if (read_number(text, operand)) {
    operand.kind = Kind::number;
    return operand;
  }
  operand.negated = consume(text, "-");
  operand.inverted = consume(text, "~") || consume(text, "!");
  operand.absolute = consume(text, "|");
  if (consume_register(text, "R", "Z", zero_register, operand.named)) {
    operand.kind = Kind::value_register;
  } else if (consume_register(text, "P", "T", true_predicate, operand.named)) {
    operand.kind = Kind::predicate;
  } else if (text.ends_with(')') && consume(text, "`(")) {
    operand.kind = Kind::label;
    text.remove_suffix(1);
  } else if (text.find('[') != nowhere) {
    operand.kind = consume(text, "c[") ? Kind::constant : Kind::address;
    if (operand.is(Kind::constant)) operand.bank = static_cast<int>(hexadecimal(text).value_or(0) & 0x1f);
    if (text.find('[') != nowhere) read_brackets(text, operand);
    return operand;
  }
  operand.text = text;
  return operand;
}

/// Returns the length of the first operand, which ends at a comma or a blank outside brackets.
std::size_t operand_length(std::string_view text) {
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    depth += (text[i] == '[' || text[i] == '(') - (text[i] == ']' || text[i] == ')');
    if (depth <= 0 && (text[i] == ',' || (text[i] == ' ' && !text.substr(i).starts_with(" [")))) return i;
  }
  return text.size();
}

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text = trimmed(text.substr(word.size()));
  return word;
}

void read_remarks(std::string_view text, Statement& statement) {
  statement.marked_spill = text.find("SpillRefill") != nowhere;
  const std::size_t start = text.find("BRANCH_TARGETS");
  if (start == nowhere) return;
  text.remove_prefix(start);
  take_word(text);
  for (const auto target : split(text.substr(0, text.find('"')), ','))
    statement.branch_targets.push_back(trimmed(target));
}

}  // namespace

bool Statement::has(std::string_view modifier) const {
  return std::find(modifiers.begin(), modifiers.end(), modifier) != modifiers.end();
}

int Statement::choice(std::initializer_list<std::string_view> choices, int otherwise) const {
  const auto found = std::find_first_of(modifiers.begin(), modifiers.end(), choices.begin(), choices.end());
  if (found == modifiers.end()) return otherwise;
  return static_cast<int>(std::find(choices.begin(), choices.end(), *found) - choices.begin());
}

const Operand* Statement::find(Operand::Kind kind, int skipped) const {
  for (const Operand& operand : operands) {
    if (operand.is(kind) && skipped-- == 0) return &operand;
  }
  return nullptr;
}

Statement parse_statement(std::string_view text) {
  Statement statement;
  if (const std::size_t remarks = text.find("(*"); remarks != nowhere) {
    read_remarks(text.substr(remarks), statement);
    text = text.substr(0, remarks);
  }
  text = trimmed(text);
  if (consume(text, "@")) statement.guard = read_operand(take_word(text));
  statement.opcode = take_word(text);
  statement.modifiers = split(statement.opcode, '.');
  statement.name = statement.opcode.substr(0, statement.opcode.find('.'));
  if (!statement.modifiers.empty()) statement.modifiers.erase(statement.modifiers.begin());
  while (!text.empty()) {
    const std::size_t length = operand_length(text);
    if (length > 0) statement.operands.push_back(read_operand(trimmed(text.substr(0, length))));
    text = trimmed(text.substr(std::min(length + 1, text.size())));
  }
  return statement;
}

}  // namespace roofcast::sass
