#pragma once

#include <unordered_map>

#include "roofcast/job/recorder/process_memory.hpp"
#include "roofcast/job/recorder/steering.hpp"

namespace roofcast::recorder {

/// Gives a launch the numbers of an earlier one where the difference cannot matter to its time, as with a seed or a
/// learning rate. The two then share a walk, wherever their arrays lie.
class AlikeParameters {
 public:
  /// Returns the parameters for the walk. `work` is called only to compare launches whose steering numbers differ, and
  /// may give null.
  std::vector<std::string> unified(const LaunchCall& call, const std::vector<MemoryRegion>& regions,
                                   const sass::Steering& steering, const std::function<values::KernelWork*()>& work);

 private:
  using Parameters = std::shared_ptr<const std::vector<std::string>>;

  /// Finds earlier numbers that lead to the same accesses, and to as many instructions in a sample of blocks.
  Parameters executing_alike(const LaunchCall& call, const Parameters& numbers, values::KernelWork& work);

  std::unordered_map<std::uint64_t, Parameters> by_steering_;
  std::unordered_map<std::uint64_t, int> variants_;  ///< The key is the kernel and shape.
  std::unordered_map<std::uint64_t, std::vector<std::pair<ExecutedCounts, Parameters>>> by_accesses_;
};

}  // namespace roofcast::recorder
