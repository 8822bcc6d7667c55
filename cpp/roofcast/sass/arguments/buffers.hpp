#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "roofcast/sass/arguments/bound_launch.hpp"

namespace roofcast::sass {

/// This is half the distance between two buffers' addresses, and more than any card holds.
inline constexpr std::int64_t max_buffer_bytes = std::int64_t{1} << 39;

/// A layout counts in elements, and has the outermost dimension first.
struct Layout {
  std::vector<std::int64_t> shape;
  std::vector<std::int64_t> strides;
};

struct BufferArgument {
  BoundBuffer bound;
  Layout layout;
  std::int64_t offset_bytes = 0;  ///< The pointer lies this far from the buffer's start.
};

using PendingContents = std::span<const std::shared_ptr<const std::string>>;

/// Reads a buffer, texture or tensor map, as in "i32[1024]:random(8)". Each ":data" takes the first of `contents`.
BufferArgument parse_buffer(std::string_view text, PendingContents& contents);

}  // namespace roofcast::sass
