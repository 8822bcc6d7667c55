#pragma once

#include "roofcast/job/run.hpp"
#include "roofcast/toolchain/child.hpp"
#include "roofcast/toolchain/process.hpp"

namespace roofcast::recorder {

/// Gives a folder a path that fits in a socket's address and in the loader's lists, which split at spaces and colons.
class PlainPath {
 public:
  explicit PlainPath(std::string folder);
  ~PlainPath();
  PlainPath(const PlainPath&) = delete;
  PlainPath& operator=(const PlainPath&) = delete;
  PlainPath(PlainPath&&) = delete;
  PlainPath& operator=(PlainPath&&) = delete;

  [[nodiscard]] std::string socket() const { return path_ + "/socket"; }
  [[nodiscard]] std::string libraries() const { return path_ + "/lib"; }

 private:
  std::string path_;
  int descriptor_ = -1;
};

/// Returns the command with its program's full path. CUDA source is compiled first.
std::vector<std::string> runnable_command(std::vector<std::string> command, const Device& device,
                                          const RunOptions& options, const toolchain::ScratchFolder& folder);

/// Says how to start a runnable command so that it finds the stand-in, and no real card.
toolchain::Child::Start over_stand_in(const std::vector<std::string>& command, const RunOptions& options,
                                      const toolchain::ScratchFolder& folder, const PlainPath& plain);

}  // namespace roofcast::recorder
