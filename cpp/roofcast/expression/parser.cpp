#include <algorithm>
#include <array>

#include "roofcast/base/format.hpp"
#include "roofcast/expression/tree.hpp"

namespace roofcast::expression {
namespace {

struct Spelling {
  std::string_view text;
  Op op;
  int rank = 0;  ///< A binary operator has its precedence here, and a function its number of arguments.
};

// clang-format off
constexpr auto binary_operators = std::to_array<Spelling>({
    {"||", Op::logical_or, 1}, {"&&", Op::logical_and, 2}, {"|", Op::bit_or, 3}, {"^", Op::bit_xor, 4},
    {"&", Op::bit_and, 5}, {"==", Op::equal, 6}, {"!=", Op::not_equal, 6}, {"<", Op::less, 7},
    {"<=", Op::less_equal, 7}, {">", Op::greater, 7}, {">=", Op::greater_equal, 7}, {"<<", Op::shift_left, 8},
    {">>", Op::shift_right, 8}, {"+", Op::add, 9}, {"-", Op::subtract, 9}, {"*", Op::multiply, 10},
    {"/", Op::divide, 10}, {"%", Op::remainder, 10}});

constexpr auto prefix_operators = std::to_array<Spelling>({
    {"-", Op::negate}, {"!", Op::logical_not}, {"~", Op::complement}});

constexpr auto casts = std::to_array<Spelling>({
    {"int", Op::to_integer, 1}, {"unsigned", Op::to_integer, 1}, {"long", Op::to_integer, 1},
    {"size_t", Op::to_integer, 1}, {"half", Op::to_half, 1}, {"float", Op::to_float, 1}, {"double", Op::to_double, 1}});

constexpr auto functions = std::to_array<Spelling>({
    {"min", Op::min, 2}, {"max", Op::max, 2}, {"ceil_div", Op::ceil_div, 2}, {"cdiv", Op::ceil_div, 2},
    {"round_up", Op::round_up, 2}, {"pow", Op::pow, 2}, {"abs", Op::abs, 1}, {"floor", Op::floor, 1},
    {"ceil", Op::ceil, 1}, {"sqrt", Op::sqrt, 1}, {"rsqrt", Op::rsqrt, 1}, {"exp", Op::exp, 1}, {"exp2", Op::exp2, 1},
    {"log", Op::log, 1}, {"log2", Op::log2, 1}, {"sin", Op::sin, 1}, {"cos", Op::cos, 1}, {"tanh", Op::tanh, 1},
    {"hash", Op::hash, 1}});

constexpr auto kernel_functions = std::to_array<Spelling>({
    {"fminf", Op::min, 2}, {"fmaxf", Op::max, 2}, {"powf", Op::pow, 2}, {"fabsf", Op::abs, 1}, {"floorf", Op::floor, 1},
    {"ceilf", Op::ceil, 1}, {"sqrtf", Op::sqrt, 1}, {"rsqrtf", Op::rsqrt, 1}, {"expf", Op::exp, 1},
    {"exp2f", Op::exp2, 1}, {"logf", Op::log, 1}, {"log2f", Op::log2, 1}, {"sinf", Op::sin, 1}, {"cosf", Op::cos, 1},
    {"tanhf", Op::tanh, 1}, {"__expf", Op::exp, 1}, {"__logf", Op::log, 1}, {"__sinf", Op::sin, 1},
    {"__cosf", Op::cos, 1}, {"__fdividef", Op::divide, 2}, {"__shfl_sync", Op::shuffle, 3},
    {"__shfl_up_sync", Op::shuffle, 3}, {"__shfl_down_sync", Op::shuffle, 3}, {"__shfl_xor_sync", Op::shuffle, 3},
    {"atomicAdd", Op::atomic, 2}, {"atomicSub", Op::atomic, 2}, {"atomicMin", Op::atomic, 2},
    {"atomicMax", Op::atomic, 2}, {"atomicAnd", Op::atomic, 2}, {"atomicOr", Op::atomic, 2},
    {"atomicXor", Op::atomic, 2}, {"atomicExch", Op::atomic, 2}, {"__ldg", Op::read_only_load, 1},
    {"__ldcg", Op::coherent_load, 1}});
// clang-format on

const Spelling* spelt(std::span<const Spelling> table, std::string_view text) {
  const auto found = std::find_if(table.begin(), table.end(), [&](const Spelling& s) { return s.text == text; });
  return found == table.end() ? nullptr : &*found;
}

class Parser {
 public:
  Parser(Scanner& scanner, const Syntax& syntax, Tree& tree) : scanner_(scanner), syntax_(syntax), tree_(tree) {}

  NodeId conditional() {
    const NodeId condition = binary(1);
    const std::size_t offset = scanner_.peek().offset;
    if (!scanner_.accept("?")) return condition;
    const NodeId chosen = nested(&Parser::conditional);
    scanner_.expect(":");
    const NodeId other = nested(&Parser::conditional);
    return append(tree_,
                  {.op = Op::conditional, .first = condition, .second = chosen, .third = other, .offset = offset});
  }

 private:
  NodeId nested(NodeId (Parser::*rule)()) {
    if (++depth_ > max_expression_depth) {
      throw Mistake(scanner_.peek().offset,
                    formatted("the expression is more than {} levels deep", max_expression_depth));
    }
    const NodeId node = (this->*rule)();
    --depth_;
    return node;
  }

  NodeId binary(int least_rank) {
    NodeId left = unary();
    refuse_floor_division();
    while (true) {
      const Spelling* found = spelt(binary_operators, scanner_.peek().text);
      if (found == nullptr || found->rank < least_rank) return left;
      const std::size_t offset = scanner_.take().offset;
      const NodeId right = binary(found->rank + 1);
      left = append(tree_, {.op = found->op, .first = left, .second = right, .offset = offset});
    }
  }

  /// In Python `n // TILE` divides. After an operand, a comment that reads as a divisor is taken for that mistake.
  void refuse_floor_division() const {
    const std::string_view gap = scanner_.skipped();
    const std::size_t start = gap.find_first_not_of(" \t");
    if (start == std::string_view::npos || gap.substr(start, 2) != "//") return;
    if (reads_as_operand(gap.substr(0, gap.find('\n')).substr(start + 2)))
      throw Mistake(scanner_.taken_end() + start, std::string(slashes_mistake));
  }

  /// Returns whether the text starts with a number, a variable or a call, and does not go on as prose does.
  [[nodiscard]] bool reads_as_operand(std::string_view text) const {
    try {
      Scanner words(text);
      while (words.accept("(") || words.accept("-")) {
      }
      const Lexeme first = words.take();
      const Lexeme second = words.peek();
      if (first.kind == Lexeme::Kind::name && second.text == "(" && spelt(functions, first.text) != nullptr)
        return true;
      if (first.kind != Lexeme::Kind::number) syntax_.slot_of(first);
      if (second.kind == Lexeme::Kind::name) return second.text == "if" || second.text == "and" || second.text == "or";
      return second.text != ":" && second.text != "=";
    } catch (const Mistake&) {
      return false;
    }
  }

  NodeId unary() {
    if (scanner_.accept("+") || (syntax_.in_kernel && scanner_.accept("&"))) return nested(&Parser::unary);
    const Spelling* prefix = spelt(prefix_operators, scanner_.peek().text);
    if (prefix == nullptr) return subscripted(primary());
    const std::size_t offset = scanner_.take().offset;
    return append(tree_, {.op = prefix->op, .first = nested(&Parser::unary), .offset = offset});
  }

  NodeId subscripted(NodeId array) {
    while (syntax_.in_kernel && scanner_.accept("[")) {
      const NodeId index = nested(&Parser::conditional);
      const NodeId length = scanner_.accept(":") ? nested(&Parser::conditional) : no_node;
      scanner_.expect("]");
      array = append(
          tree_,
          {.op = Op::subscript, .first = array, .second = index, .third = length, .offset = tree_[array].offset});
    }
    return array;
  }

  NodeId primary() {
    if (scanner_.accept("(")) return parenthesised();
    if (scanner_.peek().kind == Lexeme::Kind::number) {
      const Lexeme number = scanner_.take();
      return append(tree_, {.offset = number.offset, .value = number.value});
    }
    if (scanner_.peek().kind != Lexeme::Kind::name) scanner_.fail_expected("a number, a name or '('");
    const Lexeme name = scanner_.take();
    if (scanner_.accept("(")) return call(name);
    if (name.text == "true" || name.text == "false") {
      return append(tree_, {.offset = name.offset, .value = Number::integer(name.text == "true" ? 1 : 0)});
    }
    return append(tree_, {.op = Op::variable, .slot = syntax_.slot_of(name), .offset = name.offset});
  }

  NodeId parenthesised() {
    if (const Spelling* cast = spelt(casts, scanner_.peek().text)) {
      Scanner ahead = scanner_;
      const std::size_t offset = ahead.take().offset;
      if (ahead.accept(")")) {
        scanner_ = ahead;
        return append(tree_, {.op = cast->op, .first = nested(&Parser::unary), .offset = offset});
      }
    }
    const NodeId inner = nested(&Parser::conditional);
    scanner_.expect(")");
    return inner;
  }

  [[nodiscard]] const Spelling& function_named(const Lexeme& name) const {
    std::vector<std::span<const Spelling>> tables{functions, casts};
    if (syntax_.in_kernel) tables.emplace_back(kernel_functions);
    for (const auto table : tables) {
      if (const Spelling* found = spelt(table, name.text)) return *found;
    }
    std::vector<std::string> known;
    for (const auto table : tables) {
      for (const Spelling& function : table) known.emplace_back(function.text);
    }
    fail_unknown("function", name, known);
  }

  NodeId call(const Lexeme& name) {
    const Spelling& function = function_named(name);
    std::vector<NodeId> arguments{nested(&Parser::conditional)};
    while (scanner_.accept(",")) arguments.push_back(nested(&Parser::conditional));
    scanner_.expect(")");
    const auto count = static_cast<int>(arguments.size());
    const bool takes_more = function.op == Op::min || function.op == Op::max;
    if (count < function.rank || (count > function.rank && !takes_more)) {
      throw Mistake(name.offset, formatted("{} takes {} argument(s), not {}", name.text, function.rank, count));
    }
    Node node{
        .op = function.op, .slot = name.text.starts_with("__") ? 1 : -1, .first = arguments[0], .offset = name.offset};
    if (function.op == Op::shuffle) node.first = arguments[1];
    if (function.rank != 2) return append(tree_, node);
    for (int i = 1; i < count; ++i) {
      node.second = arguments[i];
      node.first = append(tree_, node);
    }
    return node.first;
  }

  Scanner& scanner_;
  const Syntax& syntax_;
  Tree& tree_;
  int depth_ = 0;
};

}  // namespace

NodeId parse(Scanner& scanner, const Syntax& syntax, Tree& tree) { return Parser(scanner, syntax, tree).conditional(); }

}  // namespace roofcast::expression
