#include "roofcast/listing/listing.hpp"

#include <algorithm>
#include <map>

#include "roofcast/base/format.hpp"
#include "roofcast/base/names.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/target.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/listing/sections.hpp"

namespace roofcast {
namespace {

constexpr int disassembly_format = 1;
constexpr std::string_view format_mark = "// roofcast disassembly, format ";
constexpr std::string_view listing_end_mark = "// end of listing";
constexpr std::string_view file_end_mark = "// end of disassembly";
constexpr std::string_view parameter_mark = "//@ parameter ";
constexpr std::string_view note_mark = "//@ note ";

bool is_entry_section(std::string_view name, std::string_view text) {
  return name.starts_with(".text.") && contains(before(text, "/*"), "STO_CUDA_ENTRY");
}

std::vector<std::string_view> remark_lines(std::string_view listing) {
  std::vector<std::string_view> lines;
  for (auto at = listing.find("\n//@ "); at != std::string_view::npos; at = listing.find("\n//@ ", at + 1)) {
    std::string_view rest = listing.substr(at + 1);
    lines.push_back(take_line(rest));
  }
  return lines;
}

void read_remarks(std::string_view listing, KernelCode& code) {
  for (const std::string_view line : remark_lines(listing)) {
    if (line.starts_with(note_mark)) code.notes.emplace_back(line.substr(note_mark.size()));
    const auto index = leading_number(after(line, parameter_mark));
    if (!index || *index >= std::ssize(code.parameters)) continue;
    Parameter& parameter = code.parameters[*index];
    parameter.name = between(line, "name=", " ");
    if (parameter.type.empty()) parameter.type = after(line, " type=");
  }
}

KernelCode kernel_in_sections(const Sections& sections, const std::string& name) {
  if (!sections.contains(".text." + name)) fail("the disassembly has no kernel {}", name);
  KernelCode code;
  code.name = name;
  code.target = listing_target(section_text(sections, ""));
  code.architecture = parse_target(code.target).value_or(CodeTarget{}).number;
  const bool linked = !contains(section_text(sections, ""), "ET_REL");
  read_instructions(sections, code);
  read_attributes(sections, linked, code);
  read_variables(sections, code);
  if (!linked) place_variables(sections, code);
  if (const auto types = parameter_types(name); types.size() == code.parameters.size()) {
    for (std::size_t i = 0; i < types.size(); ++i) code.parameters[i].type = types[i];
  }
  return code;
}

bool is_needed_section(std::string_view section, const KernelCode& code) {
  if (section.starts_with(".text.")) return code.labels.contains(std::string(section.substr(6)));
  if (section.empty() || section == ".nv.info" || section.ends_with("." + code.name)) return true;
  if (section.starts_with(".nv.constant")) return std::count(section.begin(), section.end(), '.') == 2;
  return section.starts_with(".nv.global") || section == ".nv_debug.shared";
}

void append_compactly(std::string& result, std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    const bool is_comment = line.starts_with("//") && !line.starts_with("//##") && !contains(line, "nvinfo");
    if (line.empty() || is_comment || line.starts_with(".align")) continue;
    for (const char character : line) {
      const bool repeated = character == ' ' && result.ends_with(' ') && !line.starts_with("//");
      if (!repeated) result += character;
    }
    result += '\n';
  }
}

}  // namespace

std::vector<std::string_view> split_listings(std::string_view text) {
  if (!text.starts_with(format_mark)) return {text};
  const auto format = leading_number(text.substr(format_mark.size())).value_or(0);
  if (format > disassembly_format) {
    fail("the disassembly has format {}, and this roofcast reads up to {}; upgrade it", format, disassembly_format);
  }
  if (!trimmed(text).ends_with(file_end_mark)) fail("the disassembly is cut off");
  std::vector<std::string_view> listings;
  for (; contains(text, listing_end_mark); text = after(text, listing_end_mark)) {
    listings.push_back(before(text, listing_end_mark));
  }
  return listings;
}

std::string join_listings(const std::vector<std::string>& listings) {
  std::string text = formatted("{}{}\n", format_mark, disassembly_format);
  for (const std::string& listing : listings) text += formatted("{}{}\n", listing, listing_end_mark);
  return formatted("{}{}\n", text, file_end_mark);
}

std::string listing_target(std::string_view listing) {
  const std::string_view head = before(listing, ".section");
  auto target = parse_target(after(head, ".target"));
  if (!target) {  // Older versions print the ELF header's flags.
    const bool accelerated = contains(head, "EF_CUDA_ACCELERATORS");
    const auto number = leading_number(after(head, "EF_CUDA_SM")).value_or(0);
    target = parse_target(formatted("sm_{}{}", number, accelerated ? "a" : ""));
  }
  if (!target) fail("the disassembly names no architecture; make it with `nvdisasm -hex`");
  return target->name();
}

std::vector<std::string> kernel_names(std::string_view listing) {
  std::vector<std::string> names;
  for (const auto& [name, text] : split_sections(listing)) {
    if (is_entry_section(name, text)) names.push_back(name.substr(6));
  }
  return names;
}

KernelCode read_kernel(std::string_view listing, const std::string& name) {
  KernelCode code = kernel_in_sections(split_sections(listing), name);
  read_remarks(listing, code);
  return code;
}

std::vector<KernelCode> read_kernels(std::string_view listing) {
  const Sections sections = split_sections(listing);
  std::vector<KernelCode> kernels;
  for (const auto& [name, text] : sections) {
    if (is_entry_section(name, text)) kernels.push_back(kernel_in_sections(sections, name.substr(6)));
  }
  return kernels;
}

std::string extract_kernel(std::string_view listing, const std::string& name) {
  const KernelCode code = read_kernel(listing, name);
  std::string result;
  for (const auto& [section, text] : split_sections(listing)) {
    if (is_needed_section(section, code)) append_compactly(result, text);
  }
  for (const std::string_view remark : remark_lines(listing)) result.append(remark).append("\n");
  return result;
}

std::vector<std::string> split_by_tags(std::string_view listing, const std::vector<std::string>& tags) {
  const Sections sections = split_sections(listing);
  std::vector<std::string> parts;
  for (const std::string& tag : tags) {
    std::string& part = parts.emplace_back(section_text(sections, ""));
    for (const auto& [name, text] : sections) {
      if (!name.ends_with(tag)) continue;
      for (std::string_view rest = text; !rest.empty(); rest = after(rest, tag)) part += before(rest, tag);
    }
  }
  return parts;
}

std::string with_dense_labels(std::string_view listing) {
  constexpr std::string_view prefix = ".L_x_";
  const auto number_at = [](std::string_view rest) { return leading_number(leading_identifier(rest)).value_or(0); };
  std::map<std::int64_t, int> ranks;
  for (std::string_view rest = after(listing, prefix); !rest.empty(); rest = after(rest, prefix))
    ranks.try_emplace(number_at(rest));
  int next = 0;
  for (auto& [number, rank] : ranks) rank = next++;
  std::string result(before(listing, prefix));
  for (std::string_view rest = after(listing, prefix); !rest.empty(); rest = after(rest, prefix)) {
    result.append(prefix).append(std::to_string(ranks[number_at(rest)]));
    result += before(rest.substr(leading_identifier(rest).size()), prefix);
  }
  return result;
}

std::string parameter_remark(std::size_t index, std::string_view name, std::string_view type) {
  return formatted("{}{} name={} type={}\n", parameter_mark, index, name, type);
}

std::string note_remark(std::string_view note) {
  std::string line = formatted("{}{}", note_mark, note);
  std::replace(line.begin(), line.end(), '\n', ' ');
  return line + '\n';
}

}  // namespace roofcast
