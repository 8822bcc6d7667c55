#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "roofcast/workload/kernel.hpp"

namespace roofcast {

/// With more, the disassembler's start is a small share already, and only the memory held grows.
inline constexpr std::size_t most_variants_together = 32;

/// Returns the same kernels in order, with the code of those that are source made for that compute capability. They
/// share one run of the assembler and the disassembler. One that does not compile throws when its workload is asked
/// for. Once `stopped` says so, no more are compiled.
std::vector<std::shared_ptr<const Kernel>> build_together(std::vector<std::shared_ptr<const Kernel>> kernels,
                                                          int compute_capability,
                                                          const std::function<bool()>& stopped = {});

}  // namespace roofcast
