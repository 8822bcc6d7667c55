#pragma once

#include "roofcast/sass/decode/decoded_kernel.hpp"

namespace roofcast::sass {

/// Describes the code that only one way of a branch leads to.
struct GuardedCode {
  int instructions = 0;  ///< The count includes what it calls.
  bool has_loop = false;
};

/// Looks at the branch that ends a basic block. A loop's repetition guards nothing.
GuardedCode guarded_code(const DecodedKernel& kernel, int basic_block, bool taken);

}  // namespace roofcast::sass
