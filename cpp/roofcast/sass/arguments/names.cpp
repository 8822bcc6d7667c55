#include "roofcast/sass/arguments/names.hpp"

#include <algorithm>

#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/sass/arguments/scalars.hpp"

namespace roofcast::sass {
namespace {

struct GivenName {
  std::string name;
  bool dotted = false;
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

/// Tells whether it is a number, with or without a name and a type.
bool is_number_argument(const Argument& argument) {
  std::string_view value = trimmed(argument.text);
  if (value.starts_with('{') || contains(value, "[")) return false;
  value = value.substr(value.find_last_of("=:") + 1);
  return parse_real(trimmed(value)).has_value();
}

}  // namespace

std::vector<Argument> in_parameter_order(std::vector<Argument> arguments, const std::vector<Parameter>& parameters) {
  std::vector<std::string> names;
  names.reserve(parameters.size());
  for (const Parameter& parameter : parameters) names.push_back(parameter.name);
  std::vector<std::optional<std::size_t>> takers(names.size());
  std::vector<std::size_t> unnamed;
  std::string stranger;
  bool moves = false;
  const bool several_numbers = std::ranges::count_if(arguments, is_number_argument) > 1;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto [name, dotted] = name_of_argument(arguments[i].text);
    // A buffer's name may be a label for reports. A number's can only mean its parameter.
    const bool required = dotted || (several_numbers && is_number_argument(arguments[i]));
    const std::size_t place = std::find(names.begin(), names.end(), name) - names.begin();
    if (name.empty()) {
      unnamed.push_back(i);
    } else if (place < names.size()) {
      if (takers[place]) fail("the parameter {} is given twice", name);
      takers[place] = i;
      moves |= place != i;
    } else if (required && (names.empty() || names.front().empty())) {
      fail(
          "'{}': this code does not show its parameters' names, as source does; give the arguments in order, and "
          "numbers without names",
          name);
    } else if (required) {
      fail("the kernel has no parameter '{}'; {}", name, suggestion(name, names));
    } else {
      stranger = name;
    }
  }
  if (moves && !stranger.empty()) {
    fail("the kernel has no parameter '{}', while other names do not stand in their parameters' places; {}", stranger,
         suggestion(stranger, names));
  }
  if (!moves || arguments.size() != parameters.size()) return arguments;
  std::vector<Argument> ordered;
  ordered.reserve(takers.size());
  auto next = unnamed.begin();
  for (const auto& taker : takers) ordered.push_back(std::move(arguments[taker ? *taker : *next++]));
  return ordered;
}

}  // namespace roofcast::sass
