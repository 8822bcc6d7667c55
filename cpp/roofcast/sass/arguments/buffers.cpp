#include "roofcast/sass/arguments/buffers.hpp"

#include <algorithm>
#include <cmath>

#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/sass/arguments/scalars.hpp"

namespace roofcast::sass {
namespace {

constexpr std::size_t max_tensor_map_rank = 5;
constexpr std::int64_t max_box_extent = 256;
constexpr std::int64_t max_offset_bytes = 1 << 20;

[[noreturn]] void fail_too_large() { fail("it is too large: a buffer may have up to {} bytes", max_buffer_bytes); }

std::int64_t parse_extent(std::string_view text, int least) {
  const double value = parse_real(trimmed(text)).value_or(-1);
  if (value < least || value != std::floor(value)) fail("'{}' is not a whole number of at least {}", text, least);
  if (value > max_buffer_bytes) fail_too_large();
  return static_cast<std::int64_t>(value);
}

std::vector<std::int64_t> parse_shape(std::string_view text) {
  std::string uniform(text);
  std::replace_if(uniform.begin(), uniform.end(), [](char c) { return c == ',' || c == '*'; }, 'x');
  std::vector<std::int64_t> shape;
  for (const std::string_view extent : split(uniform, 'x')) shape.push_back(parse_extent(extent, 1));
  return shape;
}

Layout parse_layout(std::string_view text) {
  Layout layout{parse_shape(between(text, "[", "]")), {}};
  if (contains(text, "strides")) {
    for (const auto stride : split(between(after(text, "strides"), "(", ")"), ','))
      layout.strides.push_back(parse_extent(stride, 0));
    if (layout.strides.size() != layout.shape.size())
      fail("there must be one stride for each of the {} dimensions", layout.shape.size());
    return layout;
  }
  layout.strides.assign(layout.shape.size(), 1);
  for (std::size_t i = layout.shape.size() - 1; i > 0; --i) {
    if (layout.shape[i] > max_buffer_bytes / layout.strides[i]) fail_too_large();
    layout.strides[i - 1] = layout.strides[i] * layout.shape[i];
  }
  return layout;
}

/// The span runs from the first element to the end of the last.
std::int64_t span_bytes(const Layout& layout, int element_bytes) {
  double elements = 1;
  for (std::size_t i = 0; i < layout.shape.size(); ++i)
    elements += static_cast<double>(layout.shape[i] - 1) * static_cast<double>(layout.strides[i]);
  if (elements * element_bytes > max_buffer_bytes) fail_too_large();
  return static_cast<std::int64_t>(elements) * element_bytes;
}

class BufferReader {
 public:
  BufferReader(const ScalarType& type, Layout layout, PendingContents& contents) : type_(type), pending_(contents) {
    result_.bound.buffer.bytes = span_bytes(layout, type.bytes);
    result_.bound.contents.element = type.element;
    result_.layout = std::move(layout);
    if (type.kind == ScalarType::Kind::boolean) set_uniform(0, 2);
  }

  void make_texture() {
    if (result_.layout.shape.size() > 3) fail("a texture has at most three dimensions");
    result_.bound.buffer.texel_bytes = type_.bytes;
    set_pitch();
  }

  void apply(std::string_view option) {
    const std::string_view name = trimmed(before(option, "("));
    const std::string_view inside = between(option, "(", ")");
    if (name != option && (!option.ends_with(')') || option.find(')') + 1 != option.size())) {
      fail("'{}' must end with one closing parenthesis", option);
    }
    if (result_.bound.buffer.texel_bytes > 0 && apply_to_texture(option)) return;
    if (name == "strides") return;  // The layout has them.
    if (name == "offset") {
      offset_ = parse_extent(inside, 0);
      return;
    }
    if (name == "box") return set_box(parse_shape(inside));
    if (option == "data") return set_data();
    apply_distribution(name, inside);
  }

  BufferArgument finish() {
    if (offset_ > 0) apply_offset();
    return std::move(result_);
  }

 private:
  bool apply_to_texture(std::string_view option) {
    if (option == "point" || option == "linear") {
      result_.bound.filtered = option == "linear";
      return true;
    }
    const std::string_view element = before(option, "x");
    if (!is_scalar_type(element)) return false;
    const std::int64_t channels = element == option ? 1 : parse_extent(after(option, "x"), 1);
    if (channels != 1 && channels != 2 && channels != 4) fail("a texel has 1, 2 or 4 channels");
    Buffer& buffer = result_.bound.buffer;
    type_ = scalar_type(element);
    const int texel_bytes = type_.bytes * static_cast<int>(channels);
    buffer.bytes = buffer.bytes / buffer.texel_bytes * texel_bytes;
    if (buffer.bytes > max_buffer_bytes) fail_too_large();
    buffer.texel_bytes = texel_bytes;
    result_.bound.contents.element = type_.element;
    set_pitch();
    return true;
  }

  void apply_distribution(std::string_view name, std::string_view inside) {
    const auto pieces = split(inside, ',');
    const auto number = [&](std::size_t index, std::size_t count) {
      const auto value = parse_real(trimmed(pieces[std::min(index, pieces.size() - 1)]));
      if (!value || pieces.size() != count) fail(":{} takes {} finite number{}", name, count, count > 1 ? "s" : "");
      return *value;
    };
    if (name == "random") return set_uniform(0, number(0, 1));
    if (name == "uniform") return set_uniform(number(0, 2), number(1, 2));
    if (name == "ramp") return set_ramp(number(0, 2), number(1, 2));
    if (name == "const") return set_ramp(number(0, 1), 0);
    fail("':{}' is unknown here; {}", name,
         suggestion(name,
                    {"random", "uniform", "ramp", "const", "data", "strides", "offset", "box", "point", "linear"}));
  }

  void check_fits(double value) const {
    encode_scalar(formatted("{}", type_.is_real() ? value : std::floor(value)), type_);
  }

  void set_uniform(double low, double high) {
    if (low >= high) fail("the range from {} to below {} is empty", low, high);
    check_fits(low);
    check_fits(type_.is_real() ? high : std::max(low, std::ceil(high) - 1));
    result_.bound.contents = {Contents::Kind::uniform, type_.element, low, high, 0, nullptr};
  }

  void set_ramp(double start, double step) {
    const std::int64_t last = result_.bound.buffer.bytes / type_.bytes - 1;
    check_fits(start);
    check_fits(start + step * static_cast<double>(last));
    result_.bound.contents = {Contents::Kind::ramp, type_.element, start, 0, step, nullptr};
  }

  void set_data() {
    if (pending_.empty() || !pending_.front()) fail("':data' needs real contents, which Python takes from an array");
    if (std::ssize(*pending_.front()) != result_.bound.buffer.bytes) {
      fail("the contents have {} bytes, but the buffer has {}", pending_.front()->size(), result_.bound.buffer.bytes);
    }
    result_.bound.contents = {Contents::Kind::data, type_.element, 0, 0, 0, pending_.front()};
    pending_ = pending_.subspan(1);
  }

  /// The buffer grows at its start, and its contents move along.
  void apply_offset() {
    Contents& contents = result_.bound.contents;
    result_.offset_bytes = offset_ * type_.bytes;
    result_.bound.buffer.bytes += result_.offset_bytes;
    if (result_.offset_bytes > max_offset_bytes) fail("an offset may be up to {} bytes", max_offset_bytes);
    contents.low -= contents.step * static_cast<double>(offset_);
    if (contents.bytes)
      contents.bytes = std::make_shared<const std::string>(std::string(result_.offset_bytes, '\0') + *contents.bytes);
  }

  void set_box(const std::vector<std::int64_t>& box) {
    if (box.size() != result_.layout.shape.size() || box.size() > max_tensor_map_rank) {
      fail("a tensor map has up to {} dimensions, and its box has as many", max_tensor_map_rank);
    }
    if (*std::max_element(box.begin(), box.end()) > max_box_extent)
      fail("a box's sides are at most {}", max_box_extent);
    TensorMap& map = result_.bound.tensor_map;
    const auto& [shape, strides] = result_.layout;
    map = {type_.bytes, {shape.rbegin(), shape.rend()}, {strides.rbegin(), strides.rend()}, {box.rbegin(), box.rend()}};
    for (std::int64_t& stride : map.strides_bytes) stride *= type_.bytes;
  }

  void set_pitch() {
    if (result_.layout.shape.size() > 1)
      result_.bound.buffer.pitch_bytes = result_.layout.shape.front() * result_.bound.buffer.texel_bytes;
  }

  ScalarType type_;
  std::int64_t offset_ = 0;
  PendingContents& pending_;
  BufferArgument result_;
};

}  // namespace

BufferArgument parse_buffer(std::string_view text, PendingContents& contents) {
  const std::string_view type = trimmed(before(text, "["));
  if (!contains(text, "]")) fail("the '[' is not closed");
  BufferReader reader(scalar_type(type == "tex" ? "f32" : type), parse_layout(text), contents);
  if (type == "tex") reader.make_texture();
  const auto options = split(after(text, "]"), ':');
  if (!options.empty() && !trimmed(options.front()).empty()) fail("expected ':' before '{}'", options.front());
  for (std::size_t i = 1; i < options.size(); ++i) reader.apply(trimmed(options[i]));
  return reader.finish();
}

}  // namespace roofcast::sass
