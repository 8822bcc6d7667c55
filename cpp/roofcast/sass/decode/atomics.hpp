#pragma once

#include "roofcast/sass/decode/statement.hpp"
#include "roofcast/sass/decode/wide_effect.hpp"

namespace roofcast::sass {

struct AtomicMeaning {
  AtomicFunction function = nullptr;
  int bytes = 4;  ///< One application of the function combines this many.
};

/// Returns what an atomic instruction does to memory.
AtomicMeaning atomic_meaning(const Statement& statement);

/// Arrives at an mbarrier before sm_90. Its upper word counts up to a change of the top bit, which is the phase, and
/// its lower word holds 2^30 less the arrivals of a phase.
u64 arrive_at_counter(u64 old, u64 operand, u64 compared);

/// Updates an mbarrier from sm_90 on. The operand's lower word is the arrivals and its upper word the change in awaited
/// bytes; `leaves_barrier` in the lower one lowers the arrivals of later phases too.
u64 arrive_with_bytes(u64 old, u64 operand, u64 compared);
inline constexpr u32 leaves_barrier = 1U << 31;

}  // namespace roofcast::sass
