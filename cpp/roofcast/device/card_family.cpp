#include "roofcast/device/card_family.hpp"

#include <fnmatch.h>

#include <utility>
#include <vector>

#include "roofcast/device/built_in_files.hpp"
#include "roofcast/device/data_file.hpp"

namespace roofcast {
namespace {

std::vector<std::pair<std::string, CardFamily>> read_family_patterns() {
  std::vector<std::pair<std::string, CardFamily>> patterns;
  for (const BuiltInFile& file : built_in_files()) {
    if (file.folder != "families") continue;
    for (const TableReader& row : parse_data_file(file.text, std::string(file.name)).tables("family")) {
      const CardFamily family{row.has("architecture") ? row.node("architecture").value_or(0) : 0, row.text("class")};
      for (const std::string& name : row.texts("names")) patterns.emplace_back(name, family);
    }
  }
  return patterns;
}

}  // namespace

std::optional<CardFamily> family_of(const std::string& model) {
  static const auto patterns = read_family_patterns();
  for (const auto& [pattern, family] : patterns) {
    if (fnmatch(pattern.c_str(), model.c_str(), 0) == 0) return family;
  }
  return std::nullopt;
}

}  // namespace roofcast
