#include <algorithm>
#include <array>
#include <utility>

#include "roofcast/base/format.hpp"
#include "roofcast/description/read/scope.hpp"

namespace roofcast::description {
namespace {

using expression::Lexeme;
using expression::Scanner;
using Statements = std::vector<Statement>;

/// Each argument has one letter: an element in (g)lobal or (s)hared memory, (r)egisters, either of the last two (m), a
/// (t)ype or a (n)umber. Capitals may be left out.
struct Signature {
  std::string_view name;
  Intrinsic intrinsic;
  std::string_view arguments;
  std::string_view usage;
};

constexpr auto signatures = std::to_array<Signature>({
    {"__syncthreads", Intrinsic::barrier, "", ""},
    {"__syncwarp", Intrinsic::warp_barrier, "", ""},
    {"__threadfence", Intrinsic::fence, "", ""},
    {"static_assert", Intrinsic::assertion, "n", "condition"},
    {"arithmetic", Intrinsic::arithmetic, "tnN", "type, count[, chains]"},
    {"cp_async", Intrinsic::copy_async, "sg", "shared[i : n], global[j : n]"},
    {"cp_async_commit", Intrinsic::copy_commit, "", ""},
    {"cp_async_wait", Intrinsic::copy_wait, "n", "groups left in flight"},
    {"ldmatrix", Intrinsic::load_matrix, "rsN", "registers, shared[row][column][, matrices]"},
    {"stmatrix", Intrinsic::store_matrix, "srN", "shared[row][column], registers[, matrices]"},
    {"mma", Intrinsic::mma, "rrrnnn", "sum, a, b, m, n, k"},
    {"wgmma", Intrinsic::warp_group_mma, "rmsnnn", "sum, a, shared[0], m, n, k"},
    {"wgmma_wait", Intrinsic::warp_group_wait, "n", "products left in flight"},
});

// clang-format off
constexpr auto updates = std::to_array<std::pair<std::string_view, Op>>({
    {"+=", Op::add}, {"-=", Op::subtract}, {"*=", Op::multiply}, {"/=", Op::divide}, {"%=", Op::remainder},
    {"<<=", Op::shift_left}, {">>=", Op::shift_right}, {"&=", Op::bit_and}, {"|=", Op::bit_or}, {"^=", Op::bit_xor}});
// clang-format on

class StatementParser {
 public:
  StatementParser(Scanner& scanner, Scope& scope) : scanner_(scanner), scope_(scope), program_(scope.program()) {}

  /// Reads statements up to `closer`. "if (c) EXIT;" among them puts the rest under the opposite condition.
  Statements sequence(std::string_view closer, std::string_view exit) {
    descend();
    Statements statements;
    while (!scanner_.accept(closer)) {
      if (scanner_.peek().kind == Lexeme::Kind::end) scanner_.fail_expected("'}'");
      if (scanner_.peek().text != "if") {
        statement(statements);
        continue;
      }
      Statement branch = branch_header();
      const bool exits = accept_exit(exit);
      if (exits) {
        branch.condition = append({.op = Op::logical_not, .first = branch.condition, .offset = branch.offset});
        branch.body = sequence(closer, exit);
      } else {
        branch_bodies(branch);
      }
      statements.push_back(std::move(branch));
      if (exits) break;
    }
    --depth_;
    return statements;
  }

 private:
  NodeId append(const Node& node) { return expression::append(program_.tree, node); }

  void descend() {
    if (++depth_ > max_statement_depth) {
      throw Mistake(scanner_.peek().offset, formatted("statements are nested more than {} deep", max_statement_depth));
    }
  }

  bool accept_exit(std::string_view exit) {
    Scanner ahead = scanner_;
    const bool braced = ahead.accept("{");
    if (exit.empty() || !ahead.accept(exit) || !ahead.accept(";") || (braced && !ahead.accept("}"))) return false;
    scanner_ = ahead;
    return true;
  }

  Statements body(std::string_view exit = {}) {
    descend();
    scope_.open();
    Statements statements;
    if (scanner_.accept("{")) {
      statements = sequence("}", exit);
    } else {
      statement(statements);
    }
    scope_.close();
    --depth_;
    return statements;
  }

  void statement(Statements& statements) {
    const Lexeme first = scanner_.peek();
    if (scanner_.accept(";") || parse_declarations(scanner_, scope_, statements)) return;
    if (first.text == "return" || first.text == "continue" || first.text == "break" || first.text == "while") {
      throw Mistake(first.offset,
                    "control flow is limited to if, for, \"if (...) return;\" outside every block, and "
                    "\"if (...) continue;\" directly in a loop");
    }
    if (first.text == "{") {
      statements.push_back({.offset = first.offset, .body = body()});
    } else if (first.text == "if") {
      statements.push_back(branch_header());
      branch_bodies(statements.back());
    } else if (first.text == "for" || first.text == "#") {
      statements.push_back(loop());
    } else {
      const auto* found =
          std::find_if(signatures.begin(), signatures.end(), [&](auto& s) { return s.name == first.text; });
      statements.push_back(found == signatures.end() ? assignment() : call(*found));
      scanner_.expect(";");
    }
  }

  Statement branch_header() {
    Statement branch{.kind = Statement::Kind::branch, .offset = scanner_.take().offset};
    scanner_.expect("(");
    branch.condition = scope_.parse_value(scanner_);
    scanner_.expect(")");
    return branch;
  }

  void branch_bodies(Statement& branch) {
    branch.body = body();
    if (scanner_.accept("else")) branch.otherwise = body();
  }

  Statement loop() {
    Statement loop{.kind = Statement::Kind::loop};
    if (scanner_.accept("#")) {
      scanner_.expect("pragma");
      scanner_.expect("unroll");
      loop.unroll = scanner_.peek().text == "for" ? append({}) : scope_.parse_plain(scanner_);
    }
    loop.offset = scanner_.peek().offset;
    if (++loop_depth_ > max_loop_depth) {
      throw Mistake(loop.offset, formatted("loops are nested more than {} deep", max_loop_depth));
    }
    scope_.open();
    loop_header(loop);
    loop.body = body("continue");
    scope_.close();
    --loop_depth_;
    loop.carried = carried_variables(program_, loop);
    return loop;
  }

  void loop_header(Statement& loop) {
    scanner_.expect("for");
    scanner_.expect("(");
    Statements start;
    if (!parse_declarations(scanner_, scope_, start) || start.size() != 1 || start[0].value == no_node ||
        !program_.variables.back().sides.empty() || program_.variables.back().type.arithmetic != Arithmetic::integer) {
      throw Mistake(loop.offset, "a loop must declare one integer counter, as in: for (int i = 0; i < n; ++i)");
    }
    loop.slot = start[0].slot;
    loop.value = start[0].value;
    loop.condition = scope_.parse_value(scanner_);
    scanner_.expect(";");
    const Statement step = assignment();
    if (step.kind != Statement::Kind::assign || root_slot(program_.tree, step.target) != loop.slot) {
      throw Mistake(step.offset, "the last part of a loop's header must change its counter");
    }
    loop.next = step.value;
    scanner_.expect(")");
  }

  /// Gives the best suggestion for a misspelt keyword, which would otherwise be taken for a variable.
  void check_first_word() const {
    const Lexeme& word = scanner_.peek();
    if (word.kind != Lexeme::Kind::name || word.text.starts_with("atomic")) return;
    std::vector<std::string> known = scope_.names();
    if (std::find(known.begin(), known.end(), word.text) != known.end()) return;
    known.insert(known.end(), {"if", "for", "atomicAdd"});
    for (const Signature& signature : signatures) known.emplace_back(signature.name);
    for (std::string& start : declaration_words()) known.push_back(std::move(start));
    expression::fail_unknown("word", word, known);
  }

  Statement assignment() {
    Statement assign{.kind = Statement::Kind::assign, .offset = scanner_.peek().offset};
    const bool prefixed = scanner_.peek().text == "++" || scanner_.peek().text == "--";
    Lexeme sign = prefixed ? scanner_.take() : Lexeme{};
    check_first_word();
    assign.target = scope_.parse_value(scanner_);
    if (program_.tree[assign.target].op == Op::atomic) {
      return {.kind = Statement::Kind::evaluate, .offset = assign.offset, .value = assign.target};
    }
    check_writable(assign.target);
    if (!prefixed) sign = scanner_.take();
    assign.value = sign.text == "=" ? scope_.parse_value(scanner_) : updated(assign.target, sign);
    return assign;
  }

  NodeId updated(NodeId target, const Lexeme& sign) {
    Node node{.first = target, .offset = sign.offset};
    if (sign.text == "++" || sign.text == "--") {
      node.op = sign.text == "++" ? Op::add : Op::subtract;
      node.second = append({.offset = sign.offset, .value = Number::integer(1)});
      return append(node);
    }
    const auto* found = std::find_if(updates.begin(), updates.end(), [&](auto& u) { return u.first == sign.text; });
    if (found == updates.end()) throw Mistake(sign.offset, "expected an assignment such as = or +=");
    node.op = found->second;
    node.second = scope_.parse_value(scanner_);
    return append(node);
  }

  void check_writable(NodeId target) const {
    const int slot = root_slot(program_.tree, target);
    const std::size_t offset = program_.tree[target].offset;
    if (slot < 0) throw Mistake(offset, "only a variable or an array's element can be assigned to");
    const Variable& variable = program_.variables[slot];
    if (variable.kind < Variable::Kind::registers || variable.read_only || variable.space >= Space::constant) {
      throw Mistake(offset, formatted("'{}' is read-only", variable.name));
    }
  }

  /// A type becomes the number of its Arithmetic.
  NodeId argument(char kind) {
    const Lexeme first = scanner_.peek();
    if (kind == 'n' || kind == 'N') return scope_.parse_plain(scanner_);
    if (kind == 't') {
      const ElementType* type = element_type(first.text);
      if (type == nullptr) scanner_.fail_expected("int, half, float or double");
      return append({.offset = scanner_.take().offset, .value = Number::integer(static_cast<int>(type->arithmetic))});
    }
    const NodeId node = scope_.parse_value(scanner_, true);
    const Variable& variable = program_.variables[std::max(root_slot(program_.tree, node), 0)];
    const bool in_registers = variable.kind == Variable::Kind::registers && (kind == 'r' || kind == 'm');
    if (in_registers || (kind != 'r' && variable.space == (kind == 'g' ? Space::global : Space::shared))) return node;
    throw Mistake(first.offset, formatted("this argument must be in {}", kind == 'g'   ? "global memory"
                                                                         : kind == 's' ? "shared memory"
                                                                                       : "registers"));
  }

  Statement call(const Signature& signature) {
    Statement call{.kind = Statement::Kind::call, .offset = scanner_.take().offset, .intrinsic = signature.intrinsic};
    const auto expect = [&](std::string_view text) {
      if (!scanner_.accept(text))
        scanner_.fail_expected(formatted("'{}' as in {}({})", text, signature.name, signature.usage));
    };
    expect("(");
    for (const char kind : signature.arguments) {
      if (kind == 'N' && scanner_.peek().text == ")") break;
      if (!call.arguments.empty()) expect(",");
      call.arguments.push_back(argument(kind));
    }
    expect(")");
    return call;
  }

  Scanner& scanner_;
  Scope& scope_;
  Program& program_;
  int depth_ = 0;
  int loop_depth_ = 0;
};

}  // namespace

std::vector<Statement> parse_statements(Scanner& scanner, Scope& scope) {
  for (int slot = 0; slot < warp_size_slot; ++slot) scope.show(slot);
  return StatementParser(scanner, scope).sequence("", "return");
}

}  // namespace roofcast::description
