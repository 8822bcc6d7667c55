#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "roofcast/listing/kernel_code.hpp"
#include "roofcast/sass/arguments/bound_launch.hpp"
#include "roofcast/workload/workload.hpp"

// The front end for machine code. `arguments` binds a launch to a kernel's parameters, `decode` prepares its code,
// `run` executes instructions, `flow` follows branches and loops, and `grid` covers the blocks and writes the workload.
#include "roofcast/sass/decode/parameter_reads.hpp"

namespace roofcast::sass {

struct DecodedKernel;

/// A kernel's machine code, decoded once and ready for any number of walks from any thread. Copies share it.
struct Program {
  std::shared_ptr<const DecodedKernel> decoded;
  std::vector<std::string> unknown_opcodes;  ///< sorted, each once
  int unknown_instructions = 0;
};

Program decode(const KernelCode& code);

/// All of a launch, beside its shape, that a walk reads.
struct Steering {
  ParameterReads parameters{false};
  bool constants = false;       ///< __constant__ variables
  std::set<int> loads{};        ///< the instructions whose values it takes from global memory
  std::set<int> float_loads{};  ///< those of them that load floats

  [[nodiscard]] bool reads_memory() const { return constants || !loads.empty(); }
};

/// `stores` are the instructions whose stores to global memory the kernel may read back.
Steering steering_of(const Program& program, const std::set<int>& stores = {});

struct WalkOptions {
  bool exhaustive = false;  ///< every iteration of every block: the oracle for tests, on small launches
};

/// Runs representative blocks of a launch and records what they ask of the hardware.
Workload walk(const Program& program, const BoundLaunch& launch, const WalkOptions& options = {});

}  // namespace roofcast::sass
