#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "roofcast/listing/kernel_code.hpp"
#include "roofcast/sass/arguments/bound_launch.hpp"
#include "roofcast/workload/workload.hpp"

// This folder is the front end for machine code. `arguments` binds a launch to a kernel's parameters, `decode` prepares
// its code, `run` executes instructions, `flow` follows branches and loops, and `grid` covers the blocks and writes the
// workload.
#include "roofcast/sass/decode/parameter_reads.hpp"

namespace roofcast::sass {

struct DecodedKernel;

/// Holds a kernel's machine code, decoded once and ready for any number of walks from any thread. Copies share it.
struct Program {
  std::shared_ptr<const DecodedKernel> decoded;
  std::vector<std::string> unknown_opcodes;  ///< They are sorted, and each appears once.
  int unknown_instructions = 0;
};

Program decode(const KernelCode& code);

/// Names all that a walk reads of a launch, beside its shape.
struct Steering {
  ParameterReads parameters{false};
  bool constants = false;       ///< The walk reads __constant__ variables.
  std::set<int> loads{};        ///< It takes the values of these instructions from global memory.
  std::set<int> float_loads{};  ///< Of those, these load floats.

  [[nodiscard]] bool reads_memory() const { return constants || !loads.empty(); }
};

/// `stores` are the instructions whose stores to global memory the kernel may read back.
Steering steering_of(const Program& program, const std::set<int>& stores = {});

struct WalkOptions {
  /// Runs every iteration of every block. Tests use this as their oracle, on small launches.
  bool exhaustive = false;
};

/// Runs representative blocks of a launch and records what they ask of the hardware.
Workload walk(const Program& program, const BoundLaunch& launch, const WalkOptions& options = {});

}  // namespace roofcast::sass
