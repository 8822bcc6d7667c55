#pragma once

#include "roofcast/sass/decode/statement.hpp"
#include "roofcast/sass/decode/wide_effect.hpp"

namespace roofcast::sass {

struct AtomicMeaning {
  AtomicFunction function = nullptr;
  int bytes = 4;  ///< that one application of it combines
};

/// What an atomic instruction does to memory.
AtomicMeaning atomic_meaning(const Statement& statement);

}  // namespace roofcast::sass
