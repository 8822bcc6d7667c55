#pragma once

#include <link.h>

namespace roofcast::runtime {

/// If CUDA's runtime is linked into this program or library, sends the calls of its functions to the stand-in.
void redirect_static_runtime(const dl_phdr_info& object);

}  // namespace roofcast::runtime
