// These functions try another grid or block for the same code. The kernel is walked again, so the promise is a
// prediction like any other.
#pragma once

#include <optional>
#include <string>

#include "roofcast/advice/remedy.hpp"

namespace roofcast::advice {

/// Returns nothing if the kernel refuses that launch, or would not do the same work with it, as where its code fixes a
/// size.
std::optional<Workload> relaunched(const Baseline& baseline, Dim3 grid, Dim3 block);

/// Returns a text such as "Launch 128x32 blocks of 16x64 threads instead of 512x512 of 4x4".
std::string launch_text(const Baseline& baseline, const Workload& changed);

/// Returns a proposal that carries the changed workload's grid and block.
Proposal launch_proposal(const Baseline& baseline, Workload changed, std::string text, int site = -1);

}  // namespace roofcast::advice
