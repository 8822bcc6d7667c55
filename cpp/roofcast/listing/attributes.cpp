#include "roofcast/listing/attributes.hpp"

#include <algorithm>

#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"

namespace roofcast {
namespace {

constexpr std::uint32_t unknown_stack = 0xffffffff;
constexpr std::int64_t reserved_shared_bytes = 1024;
// At one byte each, they fill all the space that a launch has for them.
constexpr std::uint32_t max_parameters = 32764;

constexpr std::size_t short_value = 2;
constexpr std::size_t long_value = attribute_head_bytes;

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

}  // namespace

void apply_attributes(const KernelAttributes& attributes, KernelCode& code) {
  Resources& resources = code.resources;
  resources.registers = attributes.registers;
  resources.barriers = attributes.barriers;
  int first_parameter_bytes = 0;
  std::int64_t frames_bytes = 0;
  for (const auto& [name, data] : attributes.list) {
    // The figure follows the symbol that it is about.
    const std::uint32_t figure = data.number(long_value + 4, 4);
    if (name == "REGCOUNT") resources.registers = std::max(resources.registers, static_cast<int>(figure & 0xff));
    if (name == "FRAME_SIZE") frames_bytes += figure;
    if (name == "MIN_STACK_SIZE" && figure != unknown_stack) resources.local_bytes = figure;
    if (name.starts_with("KPARAM_INFO")) add_parameter(data, name.ends_with("V2"), code);
    if (name == "PARAM_CBANK") first_parameter_bytes = static_cast<int>(data.number(long_value + 4, 2));
    if (name == "NUM_BARRIERS") resources.barriers = static_cast<int>(data.number(short_value, 1));
    if (name == "MAX_THREADS") code.max_threads = static_cast<int>(attribute_extents(data).count());
    if (name == "REQNTID") code.required_block = attribute_extents(data);
    if (name == "CTA_PER_CLUSTER") code.cluster = attribute_extents(data);
  }
  resources.local_bytes = std::max(resources.local_bytes, frames_bytes);
  for (Parameter& parameter : code.parameters) {
    if (parameter.bytes == 0) fail("the disassembly of {} lacks one of its parameters", code.name);
    parameter.offset_bytes += first_parameter_bytes;
  }
  const std::int64_t shared_bytes = attributes.shared_section_bytes;
  const bool includes_reserved = attributes.linked && code.architecture >= 90 && shared_bytes >= reserved_shared_bytes;
  resources.static_shared_bytes = shared_bytes - (includes_reserved ? reserved_shared_bytes : 0);
}

void read_attributes(const Sections& sections, bool linked, KernelCode& code) {
  const std::string_view flags = before(section_text(sections, ".text." + code.name), "/*");
  const auto flag = [&](std::string_view name) {
    return static_cast<int>(leading_number(after(flags, name)).value_or(0) & 0xff);
  };
  KernelAttributes attributes{flag("SHI_REGISTERS="), flag("SHF_BARRIERS="),
                              read_data(section_text(sections, ".nv.shared." + code.name)).size_bytes, linked};
  const auto add = [&](std::string_view name, std::string_view text) {
    attributes.list.push_back({name, read_data(text)});
  };
  for_each_attribute(section_text(sections, ".nv.info"), [&](std::string_view name, std::string_view text) {
    // Code that is not linked yet states the needs of each function apart from those of its callees.
    const std::string function(between(text, "index@(", ")"));
    if (function == code.name || (!linked && code.labels.contains(function))) add(name, text);
  });
  for_each_attribute(section_text(sections, ".nv.info." + code.name), add);
  apply_attributes(attributes, code);
  if (code.resources.registers == 0 || !sections.contains(".nv.info." + code.name)) {
    fail("the disassembly of {} has no attributes; make it with `nvdisasm -hex`, without -c", code.name);
  }
}

}  // namespace roofcast
