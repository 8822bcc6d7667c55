#pragma once

#include "roofcast/sass/decode/lowering.hpp"

namespace roofcast::sass {

/// Lowers an `mma` instruction for execution, after its destination has been taken. Returns the words of the result,
/// or nothing for a form that is not worked out.
std::vector<Slot> matrix_product(Lowering& to, int rows, int depth);

}  // namespace roofcast::sass
