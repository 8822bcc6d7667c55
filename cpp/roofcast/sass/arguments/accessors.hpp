#pragma once

#include <string_view>

#include "roofcast/sass/arguments/values.hpp"

// PyTorch's packed tensor accessors hold a pointer, then the sizes, then the strides.
namespace roofcast::sass {

bool is_packed_accessor(std::string_view type);

/// Makes the accessor of this type for a buffer. Throws if their element types or ranks differ, as PyTorch does.
ArgumentValue packed_accessor(const ArgumentValue& pointer, std::string_view type);

}  // namespace roofcast::sass
