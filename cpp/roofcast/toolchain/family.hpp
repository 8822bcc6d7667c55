#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace roofcast::toolchain {

struct Relative {
  pid_t id = 0;
  std::string name;
  double cpu_seconds = 0;  ///< This includes the children that it has waited for.
};

/// Lists the live processes whose environment holds `mark` (NAME=value), and their descendants. Unlike a process
/// group, that includes those which started a session of their own, as torchrun's workers do. It needs Linux's /proc.
std::vector<Relative> family_of(const std::string& mark);

}  // namespace roofcast::toolchain
