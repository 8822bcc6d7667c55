#pragma once

#include "roofcast/execution/code.hpp"

namespace roofcast::execution {

struct KeptEffect {
  int instruction = 0;
  const Effect* effect = nullptr;
  bool address_only = false;  ///< The access is observed but moves nothing.
};

/// A slice is the part of the code that reaches a goal, through values or by deciding whether something runs. Control
/// passes from any other branch straight to its post-dominator.
struct Slice {
  std::vector<std::vector<KeptEffect>> effects;  ///< Each node has its effects here, in order.
  std::vector<bool> follows_exit;                ///< This is indexed by node.
  Demands demands;
};

Slice slice_for(const Code& code, const Goal& goal);

bool is_observed(const Code& code, const Goal& goal, int instruction, const WideEffect& effect);

/// Tells whether the effect's result may come from another block of the same launch.
bool sees_other_blocks(const Code& code, const WideEffect& effect);

}  // namespace roofcast::execution
