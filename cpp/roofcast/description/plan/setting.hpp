#pragma once

#include <optional>
#include <vector>

#include "roofcast/description/read/program.hpp"
#include "roofcast/device/architecture.hpp"
#include "roofcast/workload/launch.hpp"

namespace roofcast::description {

/// A setting is one configuration of a program, and holds what is known before its first statement.
struct Setting {
  std::vector<Number> values;  ///< They go by slot, for built-in sizes, parameters, arguments and derived values.
  std::vector<bool> runtime;   ///< It marks the slots whose value the compiler does not know.
  Dim3 grid;
  Dim3 block;
  int compute_capability = 0;
  std::optional<int> registers;
  std::optional<int> max_registers;
  std::optional<int> spill_stores;  ///< It counts instructions in the code.
  std::optional<int> spill_loads;
};

Setting make_setting(const Program& program, const Architecture& architecture, const Launch& launch);

}  // namespace roofcast::description
