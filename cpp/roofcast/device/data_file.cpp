#include "roofcast/device/data_file.hpp"

#include <algorithm>

#include "roofcast/base/format.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/base/toml.hpp"

namespace roofcast {
namespace {

toml::table with_lower_case_keys(toml::table&& table) {
  toml::table result;
  for (auto&& [key, node] : table) {
    const std::string name = lower_case(key.str());
    if (result.contains(name)) fail("line {}: {} is given twice", key.source().begin.line, name);
    const toml::key renamed(name, key.source());
    if (toml::table* inner = node.as_table()) {
      result.insert(renamed, with_lower_case_keys(std::move(*inner)));
    } else {
      result.insert(renamed, std::move(node));
    }
  }
  return result;
}

double read_number(const toml::node& node, Unit unit) {
  if (const auto* text = node.as_string()) return parse_quantity(text->get(), unit);
  if (const auto* whole = node.as_integer()) return static_cast<double>(whole->get());
  if (const auto* real = node.as_floating_point()) return real->get();
  fail("expected a number, or a string with a unit such as \"40MiB\"");
}

SourceKind read_kind(const toml::node& node) {
  const std::string name = lower_case(read_string(node));
  const auto* found = std::find(source_kind_names.begin(), source_kind_names.end(), name);
  if (found == source_kind_names.end()) {
    fail("unknown kind '{}': {}", name, suggestion(name, {source_kind_names.begin(), source_kind_names.end()}));
  }
  return static_cast<SourceKind>(found - source_kind_names.begin());
}

}  // namespace

toml::table parse_data_file(std::string_view text) {
  toml::table table;
  try {
    table = with_lower_case_keys(parse_toml(text));
  } catch (const toml::parse_error& error) {
    fail("line {}: {}", error.source().begin.line, error.description());
  }
  const std::int64_t format = table["format"].value_exact<std::int64_t>().value_or(0);
  if (format < 1) fail("a device file starts with the line format = {}", device_file_format);
  if (format > device_file_format) {
    fail("its format is {}, and this roofcast reads up to {}: upgrade roofcast", format, device_file_format);
  }
  table.erase("format");
  return table;
}

std::string read_string(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  fail("expected a string in quotes");
}

SourcedValue read_sourced_value(const toml::node& node, Unit unit) {
  SourcedValue result{.origin = {SourceKind::given}};
  const toml::table* table = node.as_table();
  if (table != nullptr && !table->contains("value")) fail("'value' is missing");
  result.value = read_number(table != nullptr ? table->at("value") : node, unit);
  if (table == nullptr) return result;
  for (const auto& [key, field] : *table) {
    if (key == "kind") {
      result.origin.kind = read_kind(field);
    } else if (key == "source") {
      result.origin.source = read_string(field);
    } else if (key != "value") {
      fail("unknown key '{}': {}", key.str(), suggestion(key.str(), {"value", "kind", "source"}));
    }
  }
  return result;
}

}  // namespace roofcast
