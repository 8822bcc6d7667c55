#pragma once

#include <link.h>

#include <cstdint>

namespace roofcast::runtime {

/// Returns the loaded object that holds the address, or for 0 the program. It has no name if there is none.
dl_phdr_info object_at(std::uint64_t address);

/// If CUDA's runtime is linked into this program or library, sends the calls of its functions to the stand-in.
void redirect_static_runtime(const dl_phdr_info& object);

}  // namespace roofcast::runtime
