#pragma once

#include <filesystem>

#include "roofcast/base/format.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/job/job.hpp"

namespace roofcast {

std::string toml_string(std::string_view text);

/// This writes TOML keys, and leaves out those whose value is empty.
class StepWriter {
 public:
  /// `path` is the launch file's. With none, paths stay as they are.
  explicit StepWriter(const std::string& path = {})
      : folder_(path.empty() ? "" : std::filesystem::absolute(path).parent_path()) {}

  void raw(std::string_view key, const std::string& value) { text += formatted("{} = {}\n", key, value); }

  void string(std::string_view key, std::string_view value) {
    if (!value.empty()) raw(key, toml_string(value));
  }

  void strings(std::string_view key, std::vector<std::string> values) {
    for (std::string& value : values) value = toml_string(value);
    if (!values.empty()) raw(key, formatted("[{}]", joined(values)));
  }

  template <class Pairs>
  void table(std::string_view key, const Pairs& pairs) {
    std::vector<std::string> items;
    items.reserve(pairs.size());
    for (const auto& [name, value] : pairs)
      items.push_back(formatted("{} = {}", toml_string(name), toml_string(formatted("{}", value))));
    if (!items.empty()) raw(key, formatted("{{ {} }}", joined(items)));
  }

  template <class Number>
  void number(std::string_view key, const std::optional<Number>& value) {
    if (value) raw(key, formatted("{}", *value));
  }

  void whole(std::string_view key, std::int64_t value) {
    if (value != 0) raw(key, std::to_string(value));
  }

  void wholes(std::string_view key, const auto& values) {
    std::vector<std::string> texts;
    texts.reserve(values.size());
    for (const auto value : values) texts.push_back(std::to_string(value));
    if (!texts.empty()) raw(key, formatted("[{}]", joined(texts)));
  }

  void flag(std::string_view key, bool value) {
    if (value) raw(key, "true");
  }

  void shape(std::string_view key, const std::optional<Dim3>& sides) {
    if (sides) raw(key, formatted("[{}, {}, {}]", sides->x, sides->y, sides->z));
  }

  /// The path starts from the launch file's folder, so that the two can move together.
  [[nodiscard]] std::string relative(const std::string& path) const {
    return path.empty() || folder_.empty() ? path : std::filesystem::proximate(path, folder_).string();
  }

  std::string text;

 private:
  std::filesystem::path folder_;
};

/// Writes its keys, but for those that only a recording has.
void write_step(StepWriter& out, const KernelStep& step);

}  // namespace roofcast
