// A listing prints a kernel's attributes, and a cubin holds them as bytes.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "roofcast/listing/sections.hpp"

namespace roofcast {

/// An attribute has two bytes of type and two of value or length. Any longer value follows.
inline constexpr std::size_t attribute_head_bytes = 4;

struct Attribute {
  std::string_view name;  ///< nvdisasm prints this after EIATTR_.
  SectionData data;
};

struct KernelAttributes {
  // Before sm_90, and from older toolkits, these two are flags of the code's section.
  int registers = 0;
  int barriers = 0;
  std::int64_t shared_section_bytes = 0;
  bool linked = true;
  std::vector<Attribute> list{};  ///< It has the kernel's own, and those of the module that concern it.
};

/// Sets the resources, parameters and launch bounds. The code must have its name and architecture.
void apply_attributes(const KernelAttributes& attributes, KernelCode& code);

}  // namespace roofcast
