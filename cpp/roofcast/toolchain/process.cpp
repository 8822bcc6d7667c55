#include "roofcast/toolchain/process.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "roofcast/base/files.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/toolchain/child.hpp"
#include "roofcast/toolchain/interruption.hpp"
#include "roofcast/toolchain/tools.hpp"

namespace roofcast::toolchain {
namespace {

constexpr int complaint_lines = 30;

}  // namespace

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

ScratchFolder::ScratchFolder() {
  std::error_code problem;
  const auto parent = std::filesystem::temp_directory_path(problem);
  if (!problem) path_ = std::filesystem::absolute(parent / "roofcast-XXXXXX");
  if (!problem && mkdtemp(path_.data()) == nullptr) problem.assign(errno, std::generic_category());
  if (problem) fail("cannot make a temporary folder: {}; set TMPDIR to a writable one", problem.message());
  remove_if_interrupted(path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
  forget_folder(path_);
}

std::string ScratchFolder::write(std::string_view name, std::string_view bytes) const {
  std::string file = path(name);
  std::error_code ignored;  // The write reports it.
  std::filesystem::create_directories(std::filesystem::path(file).parent_path(), ignored);
  write_file(file, bytes);
  return file;
}

std::string Outcome::complaint() const {
  const std::string all = errors + output;
  std::string text;
  int lines = 0;
  for (const std::string_view line : split(all, '\n')) {
    if (trimmed(line).empty() || line.starts_with("ptxas info") || contains(line, "bytes stack frame")) continue;
    if (++lines <= complaint_lines) text += formatted("\n  {:.400}", line);
  }
  if (lines > complaint_lines) text += formatted("\n  and {} more lines", lines - complaint_lines);
  return tried.empty() ? text : formatted("{}\n  from {}", text, joined(tried, " and "));
}

Outcome run_program(const std::string& path, const Command& command) {
  const ScratchFolder scratch;
  Child::Start start{{path}, command.variables, command.folder, scratch.path("output"), scratch.path("errors")};
  start.words.insert(start.words.end(), command.arguments.begin(), command.arguments.end());
  start.variables.push_back("TMPDIR=" + scratch.path());  // The tool's temporary files go with the folder.
  const int status = Child(std::move(start)).wait();
  if (WIFSIGNALED(status)) fail("{} was ended by signal {}", path, WTERMSIG(status));
  return {status == 0, read_file(scratch.path("output")), read_file(scratch.path("errors"))};
}

Outcome run(const Command& command) {
  const std::string first = find_tool(command.tool);
  Outcome outcome = run_program(first, command);
  if (outcome.succeeded) return outcome;
  // NVIDIA's tools call "fatal" what they do not support. For an error in the code, the same release would only repeat
  // it.
  const bool tool_at_fault = contains(outcome.errors, " fatal  ");
  std::set<std::string> releases;
  for (const std::string& path : tool_paths(command.tool)) {
    const std::string release = release_of(path);
    if (!releases.insert(release).second && !tool_at_fault) continue;
    outcome.tried.push_back(
        formatted("{} {} ({})", command.tool, release.empty() ? "of no known release" : release, path));
    if (path == first && release.empty() && !tool_at_fault)
      break;  // It is broken rather than old, which its user should hear of.
    if (path == first) continue;
    Outcome other = run_program(path, command);
    if (other.succeeded) return {true, std::move(other.output), std::move(other.errors), std::move(outcome.tried)};
    if (!contains(outcome.errors, other.errors)) outcome.errors += other.errors;
  }
  return outcome;
}

}  // namespace roofcast::toolchain
