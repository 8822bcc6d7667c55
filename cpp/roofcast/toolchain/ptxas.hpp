#pragma once

#include <string>

#include "roofcast/toolchain/compiled.hpp"
#include "roofcast/toolchain/ptx.hpp"

namespace roofcast::toolchain {

struct AssemblyRequest {
  std::string place;  ///< It names the file in messages.
  int compute_capability = 0;
  std::string entry{};     ///< An empty name takes all entries.
  int register_limit = 0;  ///< 0 means no limit.
};

/// Runs ptxas, or takes its result from the cache. What had to be changed to suit the card is in the notes.
Compiled assemble(const PtxModule& module, const AssemblyRequest& request);

}  // namespace roofcast::toolchain
