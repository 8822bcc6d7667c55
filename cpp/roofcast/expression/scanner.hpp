#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "roofcast/base/error.hpp"
#include "roofcast/expression/number.hpp"

namespace roofcast::expression {

/// Reports a mistake at a byte offset of the text. Whoever knows where that text came from adds the place to the
/// message.
class Mistake : public Error {
 public:
  Mistake(std::size_t offset, const std::string& message) : Error(message), offset_(offset) {}
  [[nodiscard]] std::size_t offset() const { return offset_; }

 private:
  std::size_t offset_;
};

/// Runs `work`, and places any error that has no place yet at `offset`.
template <class Work>
decltype(auto) at_offset(std::size_t offset, Work&& work) {
  try {
    return work();
  } catch (const Mistake&) {
    throw;
  } catch (const Error& error) {
    throw Mistake(offset, error.what());
  }
}

bool is_identifier(std::string_view text);

struct Lexeme {
  enum class Kind : std::uint8_t { end, name, number, symbol };
  Kind kind = Kind::end;
  std::string_view text;  ///< A name may hold dots, as in threadIdx.x.
  std::size_t offset = 0;
  Number value;
};

/// Splits C text into lexemes, skipping comments. The text must outlive it.
class Scanner {
 public:
  /// Reads from `begin` to the end; offsets count from the start of `text`.
  explicit Scanner(std::string_view text, std::size_t begin = 0);

  [[nodiscard]] const Lexeme& peek() const { return next_; }
  Lexeme take();
  /// Takes the next lexeme if it is `text`.
  bool accept(std::string_view text);
  void expect(std::string_view text);
  Lexeme expect_name();
  /// Returns the end of the last lexeme taken.
  [[nodiscard]] std::size_t taken_end() const { return taken_end_; }
  /// Returns the blanks and comments between that lexeme and the next.
  [[nodiscard]] std::string_view skipped() const { return text_.substr(taken_end_, next_.offset - taken_end_); }
  /// Throws "expected WHAT, but found ..." at the next lexeme.
  [[noreturn]] void fail_expected(std::string_view what) const;

 private:
  void skip_blanks();
  void scan();
  void scan_number();

  std::string_view text_;
  std::size_t position_;
  std::size_t taken_end_;
  Lexeme next_;
};

}  // namespace roofcast::expression
