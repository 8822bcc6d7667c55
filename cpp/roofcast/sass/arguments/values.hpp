#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "roofcast/sass/arguments/buffers.hpp"
#include "roofcast/sass/arguments/scalars.hpp"

namespace roofcast::sass {

inline constexpr int max_structure_depth = 32;
inline constexpr std::size_t max_argument_bytes = 32764;  ///< A launch can pass no more.

/// Holds an argument or a field, laid out in memory.
struct ArgumentValue {
  enum class Kind : std::uint8_t { scalar, pointer, texture, tensor_map, structure };
  Kind kind = Kind::structure;
  std::string bytes;
  int alignment_bytes = 1;
  std::optional<ScalarType> type{};  ///< A scalar or a buffer's elements have this type.
  Layout layout{};                   ///< Only a buffer has one.
  bool has_values = false;           ///< A buffer's contents are stated.
};

std::string bytes_of_hex(std::string_view digits);

/// Reads arguments that state their own types, and collects the buffers that they point to.
class ArgumentReader {
 public:
  explicit ArgumentReader(std::vector<BoundBuffer>& buffers) : buffers_(buffers) {}

  /// `name` is for a buffer that the text gives none.
  ArgumentValue read(std::string_view text, const std::string& name, PendingContents contents);

  /// Returns a pointer to a copy of the value in global memory.
  ArgumentValue stored(const ArgumentValue& value, const std::string& name);

  /// Lists the plain numbers in structures, with the types that they were given.
  [[nodiscard]] const std::vector<std::string>& guessed() const { return guessed_; }

 private:
  ArgumentValue read_value(std::string_view text, std::string name, int depth);
  ArgumentValue read_structure(std::string_view text, const std::string& name, std::string_view type, int depth);
  ArgumentValue add_buffer(BufferArgument argument, std::string name);

  std::vector<BoundBuffer>& buffers_;
  std::vector<ArgumentValue> pointers_;  ///< Each buffer has one.
  PendingContents contents_;
  std::vector<std::string> guessed_;
};

}  // namespace roofcast::sass
