#pragma once

#include <toml++/toml.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "roofcast/base/format.hpp"
#include "roofcast/base/units.hpp"

namespace roofcast {

/// In a launch file's table, keys match in any letter case, and with - for _. Errors name the file, line and key.
class TableReader {
 public:
  TableReader(const toml::table& table, std::string path);

  void allow_only(const std::vector<std::string>& keys) const;

  [[nodiscard]] bool has(const std::string& key) const { return nodes_.contains(key); }
  [[nodiscard]] int line() const { return line_; }

  // A value is a string or a number, and reads as it would on the command line.
  [[nodiscard]] std::string text(const std::string& key, const std::string& fallback = {}) const;
  [[nodiscard]] std::vector<std::string> texts(const std::string& key) const;  ///< of an array, or of one value
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> named_texts(const std::string& key) const;
  [[nodiscard]] std::optional<double> quantity(const std::string& key, Unit unit) const;
  [[nodiscard]] std::optional<std::int64_t> whole(const std::string& key, std::int64_t least, std::int64_t most,
                                                  Unit unit = Unit::none) const;
  [[nodiscard]] bool flag(const std::string& key) const;
  [[nodiscard]] TableReader table(const std::string& key) const;
  [[nodiscard]] TableReader without(const std::string& key) const;
  [[nodiscard]] std::vector<TableReader> tables(const std::string& key) const;

  /// Runs `read`, and puts the key's place before any error.
  template <class Read>
  auto at(const std::string& key, const Read& read) const {
    try {
      return read();
    } catch (const Error& error) {
      fail_at(key, error.what());
    }
  }

  [[noreturn]] void fail_at(const std::string& key, const std::string& message) const;

 private:
  [[nodiscard]] std::string text_of(const toml::node& node, const std::string& key) const;

  std::map<std::string, const toml::node*> nodes_;
  std::string path_;
  int line_;
};

/// The name is relative to the launch file at `path`.
std::string beside(const std::string& path, const std::string& name);

/// Replaces the path of each .npy file in the argument by what `moved` makes of it.
std::string with_moved_files(std::string argument, const std::function<std::string(const std::string&)>& moved);

/// Throws unless the text is a whole number in that range.
std::int64_t parse_whole(const std::string& text, std::int64_t least, std::int64_t most, Unit unit = Unit::none);

}  // namespace roofcast
