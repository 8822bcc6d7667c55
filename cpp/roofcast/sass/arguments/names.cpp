#include "roofcast/sass/arguments/names.hpp"

#include <algorithm>

#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"

namespace roofcast::sass {
namespace {

struct GivenName {
  std::string name;
  bool required = false;  ///< it can mean nothing but a parameter
};

/// Takes away a leading dot.
GivenName name_of_argument(std::string& argument) {
  std::string_view text = trimmed(argument);
  const bool dotted = text.starts_with('.');
  text.remove_prefix(dotted ? 1 : 0);
  const std::string name(leading_identifier(text));
  const std::string_view rest = trimmed(text.substr(name.size()));
  if (name.empty() || !rest.starts_with('=')) return {};
  argument = std::string(text);
  return {name, dotted};
}

}  // namespace

std::vector<Argument> in_parameter_order(std::vector<Argument> arguments, const std::vector<Parameter>& parameters,
                                         std::vector<std::string>& assumptions) {
  std::vector<std::string> names;
  names.reserve(parameters.size());
  for (const Parameter& parameter : parameters) names.push_back(parameter.name);
  std::vector<std::optional<std::size_t>> takers(names.size());
  std::vector<std::size_t> unnamed;
  std::string stranger;
  bool moves = false;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto [name, required] = name_of_argument(arguments[i].text);
    const std::size_t place = std::find(names.begin(), names.end(), name) - names.begin();
    if (name.empty()) {
      unnamed.push_back(i);
    } else if (place < names.size()) {
      if (takers[place]) fail("the parameter {} is given twice", name);
      takers[place] = i;
      moves |= place != i;
    } else if (required && (names.empty() || names.front().empty())) {
      fail("this code does not show its parameters' names, as source does; give the arguments in order");
    } else if (required) {
      fail("the kernel has no parameter '{}'; {}", name, suggestion(name, names));
    } else {
      stranger = name;
    }
  }
  if (moves && !stranger.empty())
    assumptions.push_back(
        formatted("'{}' names no parameter, so all arguments are taken in the order given.", stranger));
  if (!moves || !stranger.empty() || arguments.size() != parameters.size()) return arguments;
  std::vector<Argument> ordered;
  ordered.reserve(takers.size());
  auto next = unnamed.begin();
  for (const auto& taker : takers) ordered.push_back(std::move(arguments[taker ? *taker : *next++]));
  return ordered;
}

}  // namespace roofcast::sass
