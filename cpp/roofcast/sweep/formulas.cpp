#include "roofcast/sweep/formulas.hpp"

#include <algorithm>
#include <utility>

#include "roofcast/base/format.hpp"
#include "roofcast/base/text.hpp"

namespace roofcast {
namespace {

/// Returns the position of the first of `delimiters` outside parentheses, or the end.
std::size_t piece_end(std::string_view text, std::string_view delimiters) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    depth += static_cast<int>(text[at] == '(') - static_cast<int>(text[at] == ')');
    if (depth <= 0 && delimiters.find(text[at]) != std::string_view::npos) return at;
  }
  return text.size();
}

bool mentions(std::string_view text, const std::vector<std::string>& names) {
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find_first_of(" \t+-*/%<>=!~&|^?:,()", at), text.size());
    if (std::find(names.begin(), names.end(), text.substr(at, end - at)) != names.end()) return true;
    at = end + 1;
  }
  return false;
}

/// Between an argument's punctuation, whatever mentions a name is a formula. After "]:" stand contents such as
/// random(n), whose own arguments are the formulas.
void split_argument(std::string_view text, const std::vector<std::string>& names,
                    std::vector<std::variant<std::string, Expression>>& pieces) {
  for (bool after_buffer = false; !text.empty();) {
    const std::size_t end = piece_end(text, "[]{},:");
    const std::string_view piece = text.substr(0, end);
    const std::size_t open = piece.find('(');
    if (after_buffer && open != std::string_view::npos && piece.ends_with(')')) {
      pieces.emplace_back(std::string(piece.substr(0, open + 1)));
      for (const std::string& inner : split_sides(piece.substr(open + 1, piece.size() - open - 2))) {
        pieces.emplace_back(inner);
        if (mentions(inner, names)) pieces.back() = Expression(inner, names);
        pieces.emplace_back(",");
      }
      pieces.back() = std::string(1, ')');
    } else if (mentions(piece, names)) {
      pieces.emplace_back(Expression(piece, names));
    } else {
      pieces.emplace_back(std::string(piece));
    }
    const std::string_view delimiter = text.substr(end, 1);
    pieces.emplace_back(std::string(delimiter));
    after_buffer = delimiter == "]" || (after_buffer && delimiter == ":");
    text.remove_prefix(end + delimiter.size());
  }
}

std::vector<Expression> parse_sides(const std::vector<std::string>& sides, const std::vector<std::string>& names) {
  if (sides.size() > 3) fail("a grid or block has one to three sides, not {}", sides.size());
  std::vector<Expression> parsed;
  parsed.reserve(sides.size());
  for (const std::string& side : sides) parsed.emplace_back(side, names);
  return parsed;
}

Dim3 shape_from(const std::vector<Expression>& sides, std::span<const Number> values) {
  const auto side = [&](std::size_t axis) { return axis < sides.size() ? sides[axis].evaluate_integer(values) : 1; };
  return {side(0), side(1), side(2)};
}

}  // namespace

std::vector<std::string> split_sides(std::string_view text) {
  std::vector<std::string> sides;
  for (std::size_t end = piece_end(text, ","); end < text.size(); end = piece_end(text, ",")) {
    sides.emplace_back(trimmed(text.substr(0, end)));
    text.remove_prefix(end + 1);
  }
  sides.emplace_back(trimmed(text));
  return sides;
}

LaunchTemplate::LaunchTemplate(Launch launch, const LaunchFormulas& formulas, const std::vector<std::string>& names)
    : launch_(std::move(launch)), grid_(parse_sides(formulas.grid, names)), block_(parse_sides(formulas.block, names)) {
  if (!formulas.dynamic_shared.empty()) dynamic_shared_.emplace_back(formulas.dynamic_shared, names);
  for (const Argument& argument : launch_.args) split_argument(argument.text, names, arguments_.emplace_back());
}

Launch LaunchTemplate::filled(std::span<const Number> values) const {
  Launch launch = launch_;
  if (!grid_.empty()) launch.grid = shape_from(grid_, values);
  if (!block_.empty()) launch.block = shape_from(block_, values);
  if (!dynamic_shared_.empty()) launch.dynamic_shared_bytes = dynamic_shared_.front().evaluate_integer(values);
  for (std::size_t index = 0; index < arguments_.size(); ++index) {
    std::string& text = launch.args[index].text;
    text.clear();
    for (const Piece& piece : arguments_[index]) {
      const auto* formula = std::get_if<Expression>(&piece);
      text += formula == nullptr ? std::get<std::string>(piece) : formula->evaluate(values).text();
    }
  }
  return launch;
}

bool LaunchTemplate::reads(int name) const {
  const auto formula_reads = [&](const Expression& formula) { return formula.reads(name); };
  const auto piece_reads = [&](const Piece& piece) {
    return piece.index() == 1 && formula_reads(std::get<Expression>(piece));
  };
  for (const auto* formulas : {&grid_, &block_, &dynamic_shared_}) {
    if (std::any_of(formulas->begin(), formulas->end(), formula_reads)) return true;
  }
  return std::any_of(arguments_.begin(), arguments_.end(), [&](const std::vector<Piece>& pieces) {
    return std::any_of(pieces.begin(), pieces.end(), piece_reads);
  });
}

}  // namespace roofcast
