#pragma once

#include <cstdint>

#include "roofcast/listing/kernel_code.hpp"

namespace roofcast::advice {

/// What a kernel keeps in local memory, spills apart.
enum class LocalContents : std::uint8_t {
  argument,  ///< only a copy of its parameters
  table,     ///< only values that are the same in every thread
  own,       ///< values that differ between threads
};

/// Follows each stored value back through the registers, in the order of the code and whatever its branches.
LocalContents local_contents(const KernelCode& code);

}  // namespace roofcast::advice
