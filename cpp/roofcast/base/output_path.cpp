#include "roofcast/base/output_path.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "roofcast/base/format.hpp"

namespace roofcast {
namespace {

std::filesystem::path without_links(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
}

/// No output is source code, and a header that an input includes is not known to be an input.
bool is_source(const std::filesystem::path& file) {
  constexpr std::array endings{".cu", ".cuh", ".h", ".hpp", ".c", ".cc", ".cpp", ".ptx", ".py"};
  return std::count(endings.begin(), endings.end(), file.extension()) > 0;
}

}  // namespace

void check_output_path(const std::string& path, const std::vector<std::string>& others) {
  if (path.empty()) fail("the name of the file to write is empty");
  std::error_code problem, ignored;
  const std::filesystem::file_status status = std::filesystem::status(path, problem);
  if (std::filesystem::is_other(status)) return;  // A pipe or a terminal loses nothing.
  if (!std::filesystem::status_known(status)) fail("cannot write {}: {}", path, problem.message());
  if (std::filesystem::is_directory(status)) fail("cannot write {}: it is a folder", path);
  const std::filesystem::path target = without_links(path);
  const bool replaces = std::filesystem::exists(status);
  if (!std::filesystem::is_directory(target.parent_path(), ignored))
    fail("cannot write {}: its folder does not exist", path);
  if (access(target.parent_path().c_str(), W_OK | X_OK) != 0 || (replaces && access(target.c_str(), W_OK) != 0))
    fail("cannot write {}: {}", path, std::generic_category().message(errno));
  for (const std::string& other : others) {
    if (other.empty()) continue;
    const std::filesystem::path kept = without_links(other);
    if (target == kept || (replaces && target.parent_path() == kept))
      fail("cannot write {}: that would replace {}; choose another name", path,
           target == kept ? other : "a file of " + other);
  }
  if (replaces && is_source(target)) fail("cannot write {}: that would replace source code; choose another name", path);
}

std::vector<std::string> files_among(std::vector<std::string> words) {
  std::error_code ignored;
  std::erase_if(words, [&](const std::string& word) { return !std::filesystem::is_regular_file(word, ignored); });
  return words;
}

}  // namespace roofcast
