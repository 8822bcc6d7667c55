#pragma once

#include <toml++/toml.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "roofcast/base/format.hpp"
#include "roofcast/base/units.hpp"

namespace roofcast {

/// Reads one table of any TOML file. Keys match in any letter case, and with - for _. Errors name the file, line and
/// key, or the key alone if the path is empty.
class TableReader {
 public:
  /// Reads the top table of a file's text, which the readers of its inner tables keep alive.
  static TableReader parse(std::string_view text, const std::string& path);

  /// Returns the file's format version, and throws if it is missing or too new. `kind` is as in "a device file".
  int version(const std::string& key, int newest, std::string_view kind) const;  // NOLINT(modernize-use-nodiscard)

  void allow_only(const std::vector<std::string>& keys) const;

  [[nodiscard]] bool has(const std::string& key) const { return nodes_.contains(key); }
  [[nodiscard]] int line() const { return line_; }
  /// Returns them in lower case and with _ for -, sorted.
  [[nodiscard]] std::vector<std::string> keys() const;
  /// Throws if the key is missing.
  [[nodiscard]] const toml::node& node(const std::string& key) const;
  /// Returns the same reader with errors that name only the key, for a caller that adds the place.
  [[nodiscard]] TableReader unplaced() const;

  // A value is a string or a number, and reads as it would on the command line.
  [[nodiscard]] std::string text(const std::string& key, const std::string& fallback = {}) const;
  [[nodiscard]] std::vector<std::string> texts(const std::string& key) const;  ///< Reads an array, or one value.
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
  TableReader(std::shared_ptr<const toml::table> file, const toml::table& table, std::string path);

  [[nodiscard]] std::string text_of(const toml::node& node, const std::string& key) const;

  std::shared_ptr<const toml::table> file_;
  std::map<std::string, const toml::node*> nodes_;
  std::string path_;
  int line_;
};

/// Throws unless the text is a whole number in that range.
std::int64_t parse_whole(const std::string& text, std::int64_t least, std::int64_t most, Unit unit = Unit::none);

}  // namespace roofcast
