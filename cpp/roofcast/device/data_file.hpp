// The files of cards, architectures and links have these parts in common. Only their readers include this.
#pragma once

#include <string>
#include <string_view>

#include "roofcast/base/table_reader.hpp"
#include "roofcast/device/provenance.hpp"

namespace roofcast {

inline constexpr int device_file_format = 1;

/// Parses the text and checks its `format`, which is then left out.
TableReader parse_data_file(std::string_view text, const std::string& path);

/// Reads 108, "40MiB" or { value = "40MiB", kind = "datasheet", source = "..." }.
SourcedValue read_sourced_value(const TableReader& table, const std::string& key, Unit unit);

}  // namespace roofcast
