#pragma once

#include "roofcast/library/timing.hpp"

namespace roofcast::library {

/// Describes a change to a call that its caller can make, and the call's time after it.
struct Hint {
  std::string change;
  double seconds = 0;
  std::string kind;  ///< This is tf32, padding or channels_last.
};

/// Returns those that save more than the model errs by, best first.
std::vector<Hint> hints_for(const LibraryCall& call, const Device& device, const Conditions& conditions = {});

}  // namespace roofcast::library
