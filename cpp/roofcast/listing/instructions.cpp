#include <algorithm>
#include <array>
#include <charconv>

#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/listing/sections.hpp"

namespace roofcast {
namespace {

/// nvcc names its own headers by way of its bin folder.
bool is_library_file(std::string_view path) {
  constexpr std::array marks = {"/bin/../", "/usr/include/", "/usr/local/cuda", "-packages/", "GPU Computing Toolkit"};
  return std::any_of(marks.begin(), marks.end(), [&](const char* mark) { return contains(path, mark); });
}

std::uint64_t hexadecimal_field(std::string_view text) {
  std::uint64_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value, 16);
  return value;
}

std::string with_single_spaces(std::string_view text) {
  std::string result(text);
  result.erase(std::unique(result.begin(), result.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
               result.end());
  return result;
}

/// nvdisasm prints an immediate float that is a NaN without its bits. They matter, since FSEL also chooses the upper
/// words of doubles, and lie in the upper half of the encoding's first word.
std::string with_bits_of_nan(std::string text, std::uint64_t first_word) {
  const std::size_t nan = text.find("NAN", text.find(','));
  if (nan == std::string::npos || !contains(text, "FSEL ")) return text;
  const std::size_t start = text.rfind(' ', nan) + 1;
  return text.replace(start, nan + 3 - start, formatted("{:#x}", first_word >> 32));
}

/// Appends the instructions of one section.
class CodeSectionReader {
 public:
  explicit CodeSectionReader(KernelCode& code) : code_(code) {}

  void read(std::string_view text) {
    const std::string end_label(between(after(text, ".size"), "(", " - "));
    while (!text.empty()) {
      const std::string_view line = take_line(text);
      if (line.starts_with("//## File")) {
        read_place(line);
      } else if (line.starts_with("/*") && contains(line, ";")) {
        read_instruction(line, take_line(text));
      } else if (line.ends_with(':') && !contains(line, " ")) {
        read_label(line.substr(0, line.size() - 1));
      }
    }
    if (!code_.labels.contains(end_label)) fail("the disassembly of {} is cut off", code_.name);
  }

 private:
  /// Inlined code has one place per level, innermost first. The first that is the user's counts.
  void read_place(std::string_view line) {
    const std::string_view path = between(line, "\"", "\", line");
    const auto number = static_cast<int>(leading_number(after(line, "\", line")).value_or(0) & 0x7fffffff);
    // Places go outwards, so the last is the kernel's own.
    if (in_places_ && !is_library_file(code_.files[file_])) {
      if (!is_library_file(path)) caller_ = formatted("{}:{}", path.substr(path.rfind('/') + 1), number);
      return;
    }
    caller_.clear();
    file_ = static_cast<int>(std::find(code_.files.begin(), code_.files.end(), path) - code_.files.begin());
    if (file_ == static_cast<int>(code_.files.size())) code_.files.emplace_back(path);
    line_ = number;
    in_places_ = true;
  }

  void read_instruction(std::string_view line, std::string_view next) {
    if (!next.starts_with("/* 0x") || !next.ends_with("*/")) {
      fail("the disassembly of {} is cut off or lacks the encodings; make it with `nvdisasm -hex`", code_.name);
    }
    const std::string_view text = trimmed(after(line.substr(0, line.rfind(';')), "*/"));
    code_.lines.push_back({with_bits_of_nan(with_single_spaces(text), hexadecimal_field(after(line, "/* 0x"))),
                           hexadecimal_field(next.substr(5)),
                           static_cast<std::uint32_t>(hexadecimal_field(line.substr(2))), file_, line_, caller_});
    in_places_ = false;
  }

  void read_label(std::string_view label) {
    code_.labels.emplace(label, static_cast<int>(code_.lines.size()));
    if (label.starts_with('.') || in_places_) return;
    caller_.clear();
    file_ = -1;  // The compiler's own subroutines have no place.
    line_ = 0;
  }

  KernelCode& code_;
  int file_ = -1;
  int line_ = 0;
  std::string caller_;
  bool in_places_ = false;
};

/// Returns the symbol in an operand such as `(callee) or 32@lo(callee).
std::string symbol_operand(std::string_view text) {
  const std::string_view inside = between(text, "(", ")");
  return std::string(inside.starts_with('*') ? std::string_view() : inside);
}

/// Drops the files that only stood between an instruction and the user's line.
void keep_used_files(KernelCode& code) {
  std::vector<std::string> used;
  std::vector<int> new_index(code.files.size(), -1);
  for (CodeLine& line : code.lines) {
    if (line.file < 0) continue;
    if (new_index[line.file] < 0) {
      new_index[line.file] = static_cast<int>(used.size());
      used.push_back(code.files[line.file]);
    }
    line.file = new_index[line.file];
  }
  code.files = std::move(used);
}

}  // namespace

void read_instructions(const Sections& sections, KernelCode& code) {
  CodeSectionReader(code).read(section_text(sections, ".text." + code.name));
  if (code.lines.empty()) fail("the disassembly of {} has no instructions", code.name);
  // Callees append their own lines, so this loop reaches their callees too.
  for (std::size_t i = 0; i < code.lines.size(); ++i) {  // NOLINT(modernize-loop-convert)
    const std::string callee = symbol_operand(code.lines[i].text);
    if (callee.empty() || code.labels.contains(callee) || !sections.contains(".text." + callee)) continue;
    code.labels.emplace(callee, static_cast<int>(code.lines.size()));
    CodeSectionReader(code).read(section_text(sections, ".text." + callee));
  }
  keep_used_files(code);
}

}  // namespace roofcast
