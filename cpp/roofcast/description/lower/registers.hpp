#pragma once

#include <span>
#include <vector>

#include "roofcast/description/lower/runs.hpp"

namespace roofcast::description {

/// Holds what a basic block asks of the registers.
struct Pressure {
  int needed = 0;           ///< Its variables and addresses need so many, and with fewer it spills.
  int operands = 0;         ///< Loads fill so many of those.
  int kept = 0;             ///< So many of those hold a loaded value for a later use.
  double loaded_words = 0;  ///< All its loads count.
  bool read_only = false;   ///< If set, it has __ldg, which ptxas moves far ahead.
  double instructions = 0;
};

Pressure pressure_of(const Plan& plan, std::span<const Run> basic_block);

struct Allocation {
  int registers = 0;
  bool estimated = false;
  int spill_stores = 0;  ///< They are taken as given.
  int spill_loads = 0;
  int enough = 0;  ///< With so many registers there would be no further spills.
};

/// An estimate never exceeds what the block can be launched with.
Allocation allocate_registers(const std::vector<Pressure>& basic_blocks, const Setting& setting,
                              const Architecture& architecture);

}  // namespace roofcast::description
