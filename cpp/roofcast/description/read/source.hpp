#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace roofcast::description {

/// Holds a description's text, with plain line ends and no byte-order mark. Every place in it is a byte offset.
class Source {
 public:
  Source(std::string_view text, std::string path);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::string& path() const { return path_; }

  /// Lines and columns count from 1, and columns count characters.
  [[nodiscard]] int line_of(std::size_t offset) const;
  [[nodiscard]] std::size_t offset_of(std::size_t line, std::size_t column) const;

  /// Returns the array element, as in "a[i][j]", or the statement that starts at `offset`.
  [[nodiscard]] std::string_view element_at(std::size_t offset) const;
  [[nodiscard]] std::string_view statement_at(std::size_t offset) const;

  /// Throws "path:line:column: message".
  [[noreturn]] void fail_at(std::size_t offset, std::string_view message) const;

 private:
  std::string text_;
  std::string path_;
  std::vector<std::size_t> line_starts_{0};
};

}  // namespace roofcast::description
