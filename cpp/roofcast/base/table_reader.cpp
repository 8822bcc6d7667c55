#include "roofcast/base/table_reader.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "roofcast/base/encoding.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/base/toml.hpp"

namespace roofcast {

TableReader TableReader::parse(std::string_view text, const std::string& path) {
  try {
    const auto file = std::make_shared<const toml::table>(parse_toml(utf8_text(std::string(text))));
    return {file, *file, path};
  } catch (const toml::parse_error& error) {
    fail("{}:{}: {}", path, error.source().begin.line, error.description());
  }
}

TableReader::TableReader(std::shared_ptr<const toml::table> file, const toml::table& table, std::string path)
    : file_(std::move(file)), path_(std::move(path)), line_(static_cast<int>(table.source().begin.line)) {
  for (const auto& [written, node] : table) {
    std::string key = lower_case(written.str());
    std::replace(key.begin(), key.end(), '-', '_');
    if (!nodes_.emplace(key, &node).second) fail_at(key, "given twice");
  }
}

int TableReader::version(const std::string& key, int newest, std::string_view kind) const {
  const std::optional<std::int64_t> found = whole(key, 1, std::numeric_limits<int>::max());
  if (!found) fail("{}: {} starts with: {} = {}", path_, kind, key, newest);
  if (*found > newest)
    fail("{} has {} {}, and this roofcast reads up to {}; upgrade roofcast", path_, key, *found, newest);
  return static_cast<int>(*found);
}

std::vector<std::string> TableReader::keys() const {
  std::vector<std::string> names;
  names.reserve(nodes_.size());
  for (const auto& entry : nodes_) names.push_back(entry.first);
  return names;
}

const toml::node& TableReader::node(const std::string& key) const {
  if (!has(key)) fail_at(key, "is missing");
  return *nodes_.at(key);
}

TableReader TableReader::unplaced() const {
  TableReader same = *this;
  same.path_.clear();
  return same;
}

void TableReader::allow_only(const std::vector<std::string>& keys) const {
  for (const auto& [key, node] : nodes_) {
    if (std::count(keys.begin(), keys.end(), key) == 0) fail_at(key, "no such key here; " + suggestion(key, keys));
  }
}

void TableReader::fail_at(const std::string& key, const std::string& message) const {
  if (path_.empty()) fail("{}: {}", key, message);
  fail("{}:{}: {}: {}", path_, has(key) ? static_cast<int>(nodes_.at(key)->source().begin.line) : line_, key, message);
}

std::string TableReader::text_of(const toml::node& node, const std::string& key) const {
  if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
  if (const auto* real = node.as_floating_point()) {
    const std::string text = formatted("{}", real->get());
    return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
  }
  const auto* text = node.as_string();
  if (text == nullptr) fail_at(key, "expected a string or a number");
  if (text->get().find('\0') != std::string::npos) fail_at(key, "holds a null character");
  return text->get();
}

std::string TableReader::text(const std::string& key, const std::string& fallback) const {
  return has(key) ? text_of(*nodes_.at(key), key) : fallback;
}

std::vector<std::string> TableReader::texts(const std::string& key) const {
  if (!has(key)) return {};
  const toml::array* array = nodes_.at(key)->as_array();
  if (array == nullptr) return {text(key)};
  std::vector<std::string> items;
  for (const toml::node& item : *array) items.push_back(text_of(item, key));
  return items;
}

std::vector<std::pair<std::string, std::string>> TableReader::named_texts(const std::string& key) const {
  if (!has(key)) return {};
  const toml::table* table = nodes_.at(key)->as_table();
  if (table == nullptr) fail_at(key, "expected a table, as in { NAME = 1 }");
  std::vector<std::pair<std::string, std::string>> items;
  for (const auto& [name, value] : *table) {
    if (value.is_table()) fail_at(key, "put a name with a dot in quotes");
    items.emplace_back(name.str(), value.is_boolean() ? formatted("{}", value.value_or(false)) : text_of(value, key));
  }
  return items;
}

std::optional<double> TableReader::quantity(const std::string& key, Unit unit) const {
  if (!has(key)) return std::nullopt;
  return at(key, [&, value = text(key)] { return parse_quantity(value, unit); });
}

std::optional<std::int64_t> TableReader::whole(const std::string& key, std::int64_t least, std::int64_t most,
                                               Unit unit) const {
  if (!has(key)) return std::nullopt;
  return at(key, [&, value = text(key)] { return parse_whole(value, least, most, unit); });
}

bool TableReader::flag(const std::string& key) const {
  if (has(key) && !nodes_.at(key)->is_boolean()) fail_at(key, "expected true or false");
  return has(key) && nodes_.at(key)->value_or(false);
}

TableReader TableReader::table(const std::string& key) const {
  if (!node(key).is_table()) fail_at(key, "expected a table");
  return {file_, *nodes_.at(key)->as_table(), path_};
}

TableReader TableReader::without(const std::string& key) const {
  TableReader rest = *this;
  rest.nodes_.erase(key);
  return rest;
}

std::vector<TableReader> TableReader::tables(const std::string& key) const {
  if (!has(key) || !nodes_.at(key)->is_array_of_tables())
    fail_at(key, formatted("expected one or more [[{}]] tables", key));
  std::vector<TableReader> readers;
  for (const toml::node& item : *nodes_.at(key)->as_array()) readers.push_back({file_, *item.as_table(), path_});
  return readers;
}

std::int64_t parse_whole(const std::string& text, std::int64_t least, std::int64_t most, Unit unit) {
  const double value = text.starts_with('-') ? -1 : parse_quantity(text, unit);
  if (value < static_cast<double>(least) || value > static_cast<double>(most) || value != std::round(value)) {
    fail("'{}' is not a whole number from {} to {}", text, least, most);
  }
  return std::llround(value);
}

}  // namespace roofcast
