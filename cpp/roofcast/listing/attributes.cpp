#include <algorithm>

#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/listing/sections.hpp"

namespace roofcast {
namespace {

constexpr std::uint32_t unknown_stack = 0xffffffff;
constexpr std::int64_t reserved_shared_bytes = 1024;
constexpr std::uint32_t max_parameters = 32764;  // one byte each, in all the space that a launch has for them

/// An attribute has two bytes of type and two of value or length; any longer value follows.
constexpr std::size_t short_value = 2;
constexpr std::size_t long_value = 4;

template <class Visit>
void for_each_attribute(std::string_view section, Visit visit) {
  constexpr std::string_view marker = "nvinfo : EIATTR_";
  while (!(section = after(section, marker)).empty()) {
    visit(leading_identifier(section), before(section, marker));
  }
}

Dim3 attribute_extents(const SectionData& data) {
  const auto extent = [&](std::size_t i) {
    return std::clamp<std::uint32_t>(data.number(long_value + 4 * i, 4), 1U, max_block_threads);
  };
  return {extent(0), extent(1), extent(2)};
}

void add_parameter(const SectionData& data, bool second_version, KernelCode& code) {
  const std::uint32_t ordinal = data.number(long_value + 4, 2);
  if (ordinal >= max_parameters) fail("the disassembly of {} has an impossible parameter", code.name);
  if (ordinal >= code.parameters.size()) code.parameters.resize(ordinal + 1);
  const std::uint32_t bytes = second_version ? data.number(long_value + 8, 2) : data.number(long_value + 8, 4) >> 18;
  code.parameters[ordinal] = {static_cast<int>(data.number(long_value + 6, 2)), static_cast<int>(bytes)};
}

void read_own_attributes(std::string_view section, KernelCode& code) {
  int first_parameter_bytes = 0;
  for_each_attribute(section, [&](std::string_view name, std::string_view text) {
    const SectionData data = read_data(text);
    if (name.starts_with("KPARAM_INFO")) add_parameter(data, name.ends_with("V2"), code);
    if (name == "PARAM_CBANK") first_parameter_bytes = static_cast<int>(data.number(long_value + 4, 2));
    if (name == "NUM_BARRIERS") code.resources.barriers = static_cast<int>(data.number(short_value, 1));
    if (name == "MAX_THREADS") code.max_threads = static_cast<int>(attribute_extents(data).count());
    if (name == "REQNTID") code.required_block = attribute_extents(data);
    if (name == "CTA_PER_CLUSTER") code.cluster = attribute_extents(data);
  });
  for (Parameter& parameter : code.parameters) {
    if (parameter.bytes == 0) fail("the disassembly of {} lacks one of its parameters", code.name);
    parameter.offset_bytes += first_parameter_bytes;
  }
}

/// Code that is not linked yet states the needs of each function apart from those of its callees.
void read_module_attributes(std::string_view section, bool linked, KernelCode& code) {
  std::int64_t frames_bytes = 0;
  for_each_attribute(section, [&](std::string_view name, std::string_view text) {
    const std::string function(between(text, "index@(", ")"));
    if (function != code.name && (linked || !code.labels.contains(function))) return;
    const std::uint32_t value = read_data(text).number(long_value + 4, 4);
    if (name == "REGCOUNT")
      code.resources.registers = std::max(code.resources.registers, static_cast<int>(value & 0xff));
    if (name == "FRAME_SIZE") frames_bytes += value;
    if (name == "MIN_STACK_SIZE" && value != unknown_stack) code.resources.local_bytes = value;
  });
  code.resources.local_bytes = std::max(code.resources.local_bytes, frames_bytes);
}

}  // namespace

void read_attributes(const Sections& sections, bool linked, KernelCode& code) {
  // Before sm_90, and from older toolkits, some figures are flags of the code's section.
  const std::string_view flags = before(section_text(sections, ".text." + code.name), "/*");
  const auto flag = [&](std::string_view name) {
    return static_cast<int>(leading_number(after(flags, name)).value_or(0) & 0xff);
  };
  code.resources.registers = flag("SHI_REGISTERS=");
  code.resources.barriers = flag("SHF_BARRIERS=");
  read_module_attributes(section_text(sections, ".nv.info"), linked, code);
  if (code.resources.registers == 0 || !sections.contains(".nv.info." + code.name)) {
    fail("the disassembly of {} has no attributes; make it with `nvdisasm -hex`, without -c", code.name);
  }
  read_own_attributes(section_text(sections, ".nv.info." + code.name), code);

  const std::int64_t shared_bytes = read_data(section_text(sections, ".nv.shared." + code.name)).size_bytes;
  const bool includes_reserved = linked && code.architecture >= 90 && shared_bytes >= reserved_shared_bytes;
  code.resources.static_shared_bytes = shared_bytes - (includes_reserved ? reserved_shared_bytes : 0);
}

}  // namespace roofcast
