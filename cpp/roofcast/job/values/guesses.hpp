#pragma once

#include <span>

#include "roofcast/job/values/pieces.hpp"

namespace roofcast::values {

/// Floats have sizes from 1/16 to 1, so that neither a product of two nor a sum of thousands leaves the range of 16
/// bits. Integers are 0, which is a valid index, count and flag.
void write_guesses(const Guess& guess, std::uint64_t address, std::span<std::byte> bytes);

}  // namespace roofcast::values
