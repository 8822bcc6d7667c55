#include "roofcast/sass/arguments/accessors.hpp"

#include "roofcast/base/format.hpp"
#include "roofcast/base/names.hpp"
#include "roofcast/base/scan.hpp"

namespace roofcast::sass {

bool is_packed_accessor(std::string_view type) {
  return before(type, "<").ends_with("PackedTensorAccessor") && type.ends_with('>');
}

ArgumentValue packed_accessor(const ArgumentValue& pointer, std::string_view type) {
  // In every release the template's arguments end with the element, the rank, the pointer's traits and the index type.
  const auto arguments = split_list(after(type.substr(0, type.size() - 1), "<"));
  const auto index = arguments.size() < 4 ? std::nullopt : declared_scalar_type(arguments.back());
  if (!index) fail("this accessor's layout is unknown; write its fields, as in {{f32[8], i32:8, i32:1}}");
  const auto element = declared_scalar_type(before(arguments[arguments.size() - 4], " const"));
  const std::int64_t rank = leading_number(arguments[arguments.size() - 3]).value_or(0);
  if (std::ssize(pointer.layout.shape) != rank) {
    fail("the accessor has {} dimensions, but the tensor has {}", rank, pointer.layout.shape.size());
  }
  if (element && pointer.type && element->element != pointer.type->element) {
    fail("the accessor is for {}, but the tensor holds {}", element->name, pointer.type->name);
  }
  ArgumentValue accessor{ArgumentValue::Kind::structure, pointer.bytes, pointer.alignment_bytes};
  for (const auto& numbers : {pointer.layout.shape, pointer.layout.strides}) {
    for (const std::int64_t number : numbers) accessor.bytes += encode_scalar(std::to_string(number), *index);
  }
  return accessor;
}

}  // namespace roofcast::sass
