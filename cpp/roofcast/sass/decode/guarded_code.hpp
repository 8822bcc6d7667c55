#pragma once

#include "roofcast/sass/decode/decoded_kernel.hpp"

namespace roofcast::sass {

/// The code that only one way of a branch leads to.
struct GuardedCode {
  int instructions = 0;  ///< with those of what it calls
  bool has_loop = false;
};

/// For the branch that ends a basic block. A loop's repetition guards nothing.
GuardedCode guarded_code(const DecodedKernel& kernel, int basic_block, bool taken);

}  // namespace roofcast::sass
