#include "roofcast/toolchain/file_kind.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

#include "roofcast/base/encoding.hpp"
#include "roofcast/base/files.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/toolchain/cubin.hpp"

namespace roofcast::toolchain {
namespace {

constexpr std::size_t head_bytes = 64 << 10;

/// Returns whether it is ELF, a static library, a fat binary or a Windows program.
bool is_host_binary(std::string_view bytes) {
  return bytes.starts_with("\177ELF") || bytes.starts_with("!<arch>\n") || bytes.starts_with("\x50\xED\x55\xBA") ||
         bytes.starts_with("MZ\x90");
}

bool starts_like_toml(std::string_view text) {
  std::string_view line;
  while (!text.empty() && (line.empty() || line.starts_with('#'))) line = take_line(text);
  const std::string_view key = leading_identifier(line);
  return !key.empty() && trimmed(line.substr(key.size())).starts_with('=') && !line.ends_with(';');
}

FileKind text_kind(std::string_view text, const std::string& ending) {
  constexpr std::array source_endings = {".cu", ".cuh", ".cpp", ".cc", ".cxx", ".c", ".h", ".hpp"};
  if (ending == ".toml") return FileKind::description;
  const std::string head = without_comments(text.substr(0, head_bytes));
  const bool is_dump = contains(head, "Fatbin ptx code:") && contains(text, "\n.version ");
  if (trimmed(head).starts_with(".version") || is_dump || ending == ".ptx") return FileKind::ptx;
  if (contains(head, ".elftype") || ending == ".sass") return FileKind::disassembly;
  if (std::find(source_endings.begin(), source_endings.end(), ending) == source_endings.end())
    return FileKind::other_text;
  return !contains(text, "__global__") && starts_like_toml(text) ? FileKind::description : FileKind::source;
}

}  // namespace

Classified classify(std::string bytes, const std::string& file_name) {
  const std::string ending = lower_case(std::filesystem::path(file_name).extension().string());
  if (is_cubin(bytes)) return {FileKind::cubin, std::move(bytes)};
  if (is_host_binary(bytes) || ending == ".obj") return {FileKind::binary, std::move(bytes)};
  bytes = utf8_text(std::move(bytes));
  while (bytes.ends_with('\0')) bytes.pop_back();  // NVRTC's PTX keeps C's terminator.
  const FileKind kind = text_kind(bytes, ending);
  return {kind == FileKind::other_text && ending == ".cubin" ? FileKind::cubin : kind, std::move(bytes)};
}

Classified classify_file(const std::string& path) {
  std::string head(head_bytes, '\0');
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored) &&
      (std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head)) || is_host_binary(head))) {
    const FileKind kind = classify(std::move(head), path).kind;
    if (kind == FileKind::binary || kind == FileKind::other_text) return {kind, {}};
  }
  // No description or launch file is larger, and reading gigabytes to say so would take a minute.
  constexpr std::int64_t max_toml_bytes = 1 << 20;
  return classify(read_file(path, lower_case(path).ends_with(".toml") ? max_toml_bytes : max_file_bytes), path);
}

std::string without_comments(std::string_view text) {
  std::string result(text);
  for (std::size_t at = 0; (at = text.find_first_of("\"/", at)) != std::string_view::npos;) {
    const std::string_view opening = text.substr(at, 2);
    std::size_t end = at + 1;
    if (opening[0] == '"') {
      end = std::min(text.find_first_of("\"\n", at + 1), text.size() - 1) + 1;
    } else if (opening == "//" || opening == "/*") {
      end = opening == "//" ? std::min(text.find('\n', at), text.size())
                            : std::min(text.find("*/", at + 2), text.size() - 2) + 2;
      std::replace_if(result.data() + at, result.data() + end, [](char c) { return c != '\n'; }, ' ');
    }
    at = end;
  }
  return result;
}

}  // namespace roofcast::toolchain
