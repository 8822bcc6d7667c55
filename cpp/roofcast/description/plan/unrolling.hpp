#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "roofcast/description/plan/plan.hpp"

namespace roofcast::description {

/// Returns whether later instructions may not move above it.
inline bool ends_basic_block(const Operation& operation) {
  return operation.control != Control::none || operation.counted_token != no_token;
}

struct LoopFacts {
  std::optional<std::int64_t> pragma;  ///< 0 asks for all iterations.
  bool indexes_registers = false;
  bool runtime_step = false;        ///< If set, counting the trips would take a division.
  std::size_t first_reference = 0;  ///< The body's references are the plan's from here on.
};

/// Sets `run`, `straight` and `rolled` as nvcc would, and returns the iterations between two branches.
std::int64_t choose_unrolling(const Plan& plan, PlannedLoop& loop, const LoopFacts& facts);

}  // namespace roofcast::description
