#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "roofcast/listing/kernel_code.hpp"

// The files that read a listing share these parts of it.
namespace roofcast {

/// Holds the text of each section by its name. What precedes the first section has the empty name.
using Sections = std::map<std::string, std::string_view, std::less<>>;

Sections split_sections(std::string_view listing);

/// Returns an empty text if there is no such section.
std::string_view section_text(const Sections& sections, std::string_view name);

/// Holds what the data directives of a section or attribute lay out.
struct SectionData {
  std::int64_t size_bytes = 0;
  std::string bytes;  ///< There are no more than a constant bank holds.
  std::vector<std::pair<std::string_view, std::int64_t>> labels;
  /// These words are not numbers, and read as 0.
  std::vector<std::pair<std::string_view, std::int64_t>> expressions;

  /// Returns the little-endian number there, or 0 past the end.
  [[nodiscard]] std::uint32_t number(std::size_t offset, std::size_t width_bytes) const;
};

SectionData read_data(std::string_view text);

/// Sets the resources, parameters and launch bounds of the kernel that `code` names.
void read_attributes(const Sections& sections, bool linked, KernelCode& code);

/// Sets the lines, labels and files of the kernel that `code` names, and of what it calls.
void read_instructions(const Sections& sections, KernelCode& code);

/// Sets the constant banks and the variables.
void read_variables(const Sections& sections, KernelCode& code);

/// Gives addresses to the shared and constant variables of code that has not been linked.
void place_variables(const Sections& sections, KernelCode& code);

}  // namespace roofcast
