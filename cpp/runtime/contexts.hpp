#pragma once

#include "runtime.hpp"

namespace roofcast::runtime {

/// All contexts share the card's memory, streams and modules. Each owns what was allocated while it was current.
struct Context;

/// Returns null if the thread has none.
Context* current_context();
void require_context();

/// Makes the primary context current in a thread that has none, as the runtime and the libraries do.
void ensure_context();

inline constexpr unsigned last_cache_preference = 3;
/// Returns the cudaFuncCache of kernels that have none of their own.
int cache_preference();

}  // namespace roofcast::runtime
