#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace roofcast::toolchain {

/// Returns an empty text if it is not set.
std::string environment_variable(const char* name);

/// Owns a private temporary folder, which is removed with this object, or when a signal ends the process.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ScratchFolder(ScratchFolder&&) = delete;
  ScratchFolder& operator=(ScratchFolder&&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string path(std::string_view name) const { return path_ + '/' + std::string(name); }

  /// Makes the file and its folders, and returns its path.
  std::string write(std::string_view name, std::string_view bytes) const;  // NOLINT(modernize-use-nodiscard)

 private:
  std::string path_;
};

struct Command {
  std::string tool;
  std::vector<std::string> arguments;
  std::string folder{};                  ///< The tool runs in this folder, or here if it is empty.
  std::vector<std::string> variables{};  ///< Each is NAME=value, and replaces an inherited one.
};

struct Outcome {
  bool succeeded = false;
  std::string output;
  std::string errors;
  /// Each reads like "nvcc 12.4 (/usr/bin/nvcc)". There are none if the first one succeeded.
  std::vector<std::string> tried{};

  /// Returns all that the tool said, shortened to fit a message, and which tool it was.
  [[nodiscard]] std::string complaint() const;
};

/// Runs one of NVIDIA's tools, with no shell and no input. If it refuses, any other installed release of it is tried.
Outcome run(const Command& command);

/// Does the same with this one program, whatever the command's tool.
Outcome run_program(const std::string& path, const Command& command);

}  // namespace roofcast::toolchain
