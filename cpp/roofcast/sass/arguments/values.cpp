#include "roofcast/sass/arguments/values.hpp"

#include <algorithm>
#include <charconv>

#include "roofcast/base/format.hpp"
#include "roofcast/base/names.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/sass/arguments/npy.hpp"

namespace roofcast::sass {
namespace {

constexpr int pointer_bytes = 8;
constexpr int tensor_map_bytes = 128;
constexpr int tensor_map_alignment_bytes = 64;
constexpr std::size_t max_buffers = 4096;

void pad_to_alignment(std::string& bytes, int alignment_bytes) {
  bytes.resize(round_up(std::ssize(bytes), alignment_bytes));
}

}  // namespace

std::string bytes_of_hex(std::string_view digits) {
  std::string bytes;
  for (; !digits.empty(); digits.remove_prefix(2)) {
    unsigned byte = 0;
    if (digits.size() < 2 || std::from_chars(digits.data(), digits.data() + 2, byte, 16).ptr != digits.data() + 2) {
      fail("'hex:' takes two hexadecimal digits per byte");
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

ArgumentValue ArgumentReader::read(std::string_view text, const std::string& name, PendingContents contents) {
  contents_ = contents;
  return read_value(trimmed(text), name, 0);
}

ArgumentValue ArgumentReader::stored(const ArgumentValue& value, const std::string& name) {
  BufferArgument copy;
  copy.bound.buffer.bytes = std::ssize(value.bytes);
  copy.bound.contents = {Contents::Kind::data, Element::u8, 0, 0, 0, std::make_shared<const std::string>(value.bytes)};
  return add_buffer(std::move(copy), name);
}

ArgumentValue ArgumentReader::read_value(std::string_view text, std::string name, int depth) {
  std::string_view word = leading_identifier(text);
  if (const std::string_view rest = trimmed(text.substr(word.size())); !word.empty() && rest.starts_with('=')) {
    name = word;
    text = trimmed(rest.substr(1));
    word = leading_identifier(text);
  }
  const std::string_view rest = trimmed(text.substr(word.size()));
  if (text.starts_with('{')) return read_structure(text, name, "", depth);
  if (text.ends_with(".npy")) {
    const Argument file = read_npy(std::string(text));
    PendingContents contents = file.contents;
    ArgumentValue pointer = add_buffer(parse_buffer(file.text, contents), std::move(name));
    pointer.type = scalar_type(leading_identifier(file.text));
    return pointer;
  }
  if (text == "null") return {ArgumentValue::Kind::pointer, little_endian(0, pointer_bytes), pointer_bytes};
  if (rest.starts_with('[')) {
    ArgumentValue pointer = add_buffer(parse_buffer(lower_case(text), contents_), std::move(name));
    if (is_scalar_type(lower_case(word))) pointer.type = scalar_type(lower_case(word));
    return pointer;
  }
  if (rest.starts_with(':')) {
    const std::string_view number = trimmed(rest.substr(1));
    if (word == "hex") return {.bytes = bytes_of_hex(number)};
    const ScalarType type = scalar_type(lower_case(word));
    if (number.starts_with('{')) return read_structure(number, name, type.name, depth);
    return {ArgumentValue::Kind::scalar, encode_scalar(number, type), type.bytes, type};
  }
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (buffers_[i].buffer.name == text) return pointers_[i];
  }
  if (parse_real(text)) {  // A field has the type that its literal has in a kernel.
    const ScalarType type = scalar_type(is_spelt_as_integer(text) ? "i32" : "f32");
    guessed_.push_back(formatted("{}:{}", type.name, text));
    return {ArgumentValue::Kind::scalar, encode_scalar(text, type), type.bytes, type};
  }
  fail("'{}' is not a finite number, a buffer such as f32[1024], or a structure such as {{f32[1024], i32:5}}", text);
}

/// An array is a structure whose fields all have `type`.
ArgumentValue ArgumentReader::read_structure(std::string_view text, const std::string& name, std::string_view type,
                                             int depth) {
  if (depth >= max_structure_depth) fail("structures may be nested {} deep", max_structure_depth);
  if (!text.ends_with('}')) fail("the '{{' is not closed");
  ArgumentValue structure;
  const auto fields = split_list(text.substr(1, text.size() - 2));
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::string field_text = type.empty() ? fields[i] : formatted("{}:{}", type, fields[i]);
    const ArgumentValue field = read_value(field_text, i == 0 ? name : formatted("{}.{}", name, i), depth + 1);
    pad_to_alignment(structure.bytes, field.alignment_bytes);
    structure.bytes += field.bytes;
    structure.alignment_bytes = std::max(structure.alignment_bytes, field.alignment_bytes);
    if (structure.bytes.size() > max_argument_bytes) fail("a structure may have up to {} bytes", max_argument_bytes);
  }
  if (structure.bytes.empty()) structure.bytes.resize(1);
  pad_to_alignment(structure.bytes, structure.alignment_bytes);
  return structure;
}

ArgumentValue ArgumentReader::add_buffer(BufferArgument argument, std::string name) {
  if (buffers_.size() >= max_buffers) fail("a launch may have up to {} buffers", max_buffers);
  const int index = static_cast<int>(buffers_.size());
  const bool taken =
      std::any_of(buffers_.begin(), buffers_.end(), [&](const auto& b) { return b.buffer.name == name; });
  argument.bound.buffer.name = taken ? formatted("{}#{}", name, index) : std::move(name);
  ArgumentValue value{ArgumentValue::Kind::pointer,
                      little_endian(buffer_address(index) + argument.offset_bytes, pointer_bytes), pointer_bytes};
  if (argument.bound.buffer.texel_bytes > 0) {
    value = {ArgumentValue::Kind::texture, little_endian(texture_handle(index), pointer_bytes), pointer_bytes};
  } else if (!argument.bound.tensor_map.box.empty()) {
    value = {ArgumentValue::Kind::tensor_map, value.bytes, tensor_map_alignment_bytes};
    value.bytes.resize(tensor_map_bytes);
  }
  value.has_values = argument.bound.contents.kind != Contents::Kind::unstated;
  value.layout = std::move(argument.layout);
  buffers_.push_back(std::move(argument.bound));
  pointers_.push_back(value);
  return value;
}

}  // namespace roofcast::sass
