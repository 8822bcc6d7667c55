#include "roofcast/device/data_file.hpp"

#include <algorithm>

#include "roofcast/base/text.hpp"

namespace roofcast {
namespace {

SourceKind source_kind_named(const std::string& name) {
  const auto* found = std::find(source_kind_names.begin(), source_kind_names.end(), name);
  if (found == source_kind_names.end()) {
    fail("unknown kind '{}': {}", name, suggestion(name, {source_kind_names.begin(), source_kind_names.end()}));
  }
  return static_cast<SourceKind>(found - source_kind_names.begin());
}

}  // namespace

TableReader parse_data_file(std::string_view text, const std::string& path) {
  const TableReader file = TableReader::parse(text, path);
  file.version("format", device_file_format, "a device file");
  return file.without("format");
}

SourcedValue read_sourced_value(const TableReader& table, const std::string& key, Unit unit) {
  if (!table.node(key).is_table()) return {table.quantity(key, unit).value_or(0), {SourceKind::given}};
  const TableReader fields = table.table(key).unplaced();
  return table.at(key, [&] {
    fields.allow_only({"value", "kind", "source"});
    SourcedValue read = read_sourced_value(fields, "value", unit);
    if (fields.has("kind")) read.origin.kind = source_kind_named(lower_case(fields.text("kind")));
    read.origin.source = fields.text("source");
    return read;
  });
}

}  // namespace roofcast
