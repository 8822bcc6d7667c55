#pragma once

#include "roofcast/sass/flow/iterations.hpp"

namespace roofcast::sass {

/// Accounts for the iterations before `last`, in which the last thread leaves, by running some of them. `ends` holds
/// the iteration in which each thread leaves. Returns false, having run nothing, if a register that only running can
/// move on decides about much of the work.
bool sample_iterations(Iterations& loop, const Counts& ends, i64 last);

/// Returns the deviation of the mean size of the iterations so far, as a share of it. It is taken over long batches,
/// within which whatever recurs evens out.
double deviation_so_far(const Iterations& loop);
/// Gives the same from an entry of `done` on, counting the iterations that were leapt over.
double deviation_since(const Iterations& loop, std::size_t first);

}  // namespace roofcast::sass
