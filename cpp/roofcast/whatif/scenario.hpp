#pragma once

#include <memory>
#include <optional>

#include "roofcast/model/conditions.hpp"
#include "roofcast/workload/kernel.hpp"

namespace roofcast {

/// A scenario is one launch on one card, with all that it takes to ask "what if".
struct Scenario {
  std::shared_ptr<const Kernel> kernel;  ///< It is null for a workload that was built by hand.
  Device device;
  Launch launch;
  Conditions conditions;
  Workload workload;
};

Scenario make_scenario(std::shared_ptr<const Kernel> kernel, Device device, Launch launch, Conditions conditions);

/// Compiles the kernel under a register limit. The result is unset if there is no source or PTX to compile.
std::optional<Workload> rebuilt_workload(const Scenario& scenario, int register_limit);

bool has_spills(const Workload& workload);

}  // namespace roofcast
