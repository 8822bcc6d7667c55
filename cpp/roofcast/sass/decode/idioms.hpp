#pragma once

#include <vector>

#include "roofcast/sass/decode/decoded_kernel.hpp"
#include "roofcast/sass/decode/statement.hpp"

namespace roofcast::sass {

/// Sets each instruction's Operation::idiom.
void tag_idioms(const std::vector<Statement>& statements, DecodedKernel& kernel);

/// Tells what the kernel keeps in local memory, spills apart: Idiom::stores_argument, Idiom::stores_table, or
/// Idiom::none for values that differ between threads. Each value is followed in the order of the code, whatever its
/// branches.
Idiom local_store_idiom(const std::vector<Statement>& statements);

}  // namespace roofcast::sass
