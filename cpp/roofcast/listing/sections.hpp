#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "roofcast/listing/kernel_code.hpp"

// The parts of a listing, for the files that read one.
namespace roofcast {

/// The text of each section by its name. What precedes the first section has the empty name.
using Sections = std::map<std::string, std::string_view, std::less<>>;

Sections split_sections(std::string_view listing);

/// Returns an empty text if there is no such section.
std::string_view section_text(const Sections& sections, std::string_view name);

/// What the data directives of a section or attribute lay out.
struct SectionData {
  std::int64_t size_bytes = 0;
  std::string bytes;  ///< no more than a constant bank holds
  std::vector<std::pair<std::string_view, std::int64_t>> labels;
  std::vector<std::pair<std::string_view, std::int64_t>> expressions;  ///< words that are not numbers; they read as 0

  /// The little-endian number there; 0 past the end.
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
