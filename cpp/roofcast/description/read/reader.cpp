#include <algorithm>
#include <utility>

#include "roofcast/base/format.hpp"
#include "roofcast/base/table_reader.hpp"
#include "roofcast/description/read/scope.hpp"

namespace roofcast::description {
namespace {

using expression::Lexeme;
using expression::Scanner;

class Reader {
 public:
  explicit Reader(Program& program) : program_(program), scope_(program) {}

  void read() {
    const TableReader root = TableReader::parse(program_.source.text(), program_.source.path());
    root.version("version", description_version, "a kernel description");
    root.allow_only({"version", "name", "parameters", "arguments", "derived", "launch", "kernel"});
    program_.name = root.node("name").value_or(std::string());
    if (program_.name.empty()) root.fail_at("name", "expected a string that is not empty");
    read_values(root, "parameters", Variable::Kind::parameter);
    read_values(root, "arguments", Variable::Kind::argument);
    read_values(root, "derived", Variable::Kind::derived);
    read_launch(root.table("launch"));
    read_kernel(root.table("kernel"));
  }

 private:
  [[nodiscard]] std::size_t offset_of(const toml::source_region& region) const {
    return program_.source.offset_of(region.begin.line, region.begin.column);
  }
  [[nodiscard]] std::size_t offset_of(const toml::node& node) const { return offset_of(node.source()); }

  /// Reads the string where it lies in the file, so that offsets are the file's.
  [[nodiscard]] Scanner scanner_of(const toml::node& node) const {
    if (!node.is_string()) throw Mistake(offset_of(node), "expected C code in quotes");
    const std::string_view text = program_.source.text();
    const std::string& value = node.as_string()->get();
    std::size_t begin = offset_of(node);
    const bool multiline = text.substr(begin).starts_with("'''") || text.substr(begin).starts_with(R"(""")");
    begin = std::min(begin + (multiline ? 3 : 1), text.size());
    if (multiline && text.substr(begin).starts_with('\n')) ++begin;
    if (!text.substr(begin).starts_with(value)) {
      throw Mistake(begin, "code cannot hold backslash escapes; write it as it is, between ''' and '''");
    }
    return Scanner(text.substr(0, begin + value.size()), begin);
  }

  NodeId number_of(const toml::node& node) {
    const std::size_t offset = offset_of(node);
    if (!node.is_number() && !node.is_boolean()) throw Mistake(offset, "expected a number");
    const Number value = expression::at_offset(offset, [&] {
      return node.is_floating_point() ? Number::real(node.value_or(0.0))
                                      : Number::integer(node.value_or<std::int64_t>(0));
    });
    return expression::append(program_.tree, {.offset = offset, .value = value});
  }

  NodeId formula_of(const toml::node& node) {
    if (!node.is_string()) return number_of(node);
    Scanner scanner = scanner_of(node);
    const NodeId root = scope_.parse_plain(scanner);
    if (scanner.peek().kind != Lexeme::Kind::end) scanner.fail_expected("an operator");
    return root;
  }

  void read_values(const TableReader& root, const std::string& key, Variable::Kind kind) {
    if (!root.has(key)) return;
    const toml::table* values = root.node(key).as_table();  // Its keys are C names, so their letter case counts.
    if (values == nullptr) root.fail_at(key, "expected a table");
    std::vector<std::pair<Variable, const toml::node*>> entries;
    for (const auto& [name, node] : *values) {
      entries.push_back({{.name = std::string(name.str()), .kind = kind, .offset = offset_of(name.source())}, &node});
    }
    std::sort(entries.begin(), entries.end(), [](auto& a, auto& b) { return a.first.offset < b.first.offset; });
    for (auto& [variable, node] : entries) {
      if (!expression::is_identifier(variable.name)) {
        throw Mistake(variable.offset, formatted("'{}' is not a C identifier", variable.name));
      }
      variable.value = kind == Variable::Kind::derived ? formula_of(*node) : number_of(*node);
      scope_.declare(std::move(variable));
    }
  }

  std::vector<NodeId> sides_of(const toml::node& node) {
    if (!node.is_array()) return {formula_of(node)};
    std::vector<NodeId> sides;
    for (const toml::node& side : *node.as_array()) sides.push_back(formula_of(side));
    if (sides.empty() || sides.size() > 3) throw Mistake(offset_of(node), "expected one, two or three sides");
    return sides;
  }

  void read_launch(const TableReader& launch) {
    launch.allow_only({"grid", "block"});
    program_.block = sides_of(launch.node("block"));
    scope_.open();
    for (int axis = 0; axis < 3; ++axis) scope_.show(block_size_slot + axis);
    program_.grid = sides_of(launch.node("grid"));
    scope_.close();
  }

  void read_kernel(const TableReader& kernel) {
    kernel.allow_only({"code", "registers", "max_registers", "spilled_registers"});
    const auto optional = [&](const std::string& key) {
      return kernel.has(key) ? formula_of(kernel.node(key)) : no_node;
    };
    program_.registers = optional("registers");
    program_.max_registers = optional("max_registers");
    program_.spilled_registers = optional("spilled_registers");
    Scanner scanner = scanner_of(kernel.node("code"));
    program_.body = parse_statements(scanner, scope_);
  }

  Program& program_;
  Scope scope_;
};

}  // namespace

Program read_program(std::string_view text, const std::string& path) {
  if (text.size() > max_description_bytes)
    fail("{}: a description may have at most {} bytes", path, max_description_bytes);
  Program program{.source = Source(text, path)};
  try {
    Reader(program).read();
  } catch (const Mistake& mistake) {
    program.source.fail_at(mistake.offset(), mistake.what());
  }
  return program;
}

}  // namespace roofcast::description
