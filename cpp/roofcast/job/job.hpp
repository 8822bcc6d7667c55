// A Job is the GPU work of a whole program: distinct steps, and the order in which they take their turns.
//
// It comes from a launch file, from Python, or from recorder/, which runs a program over the stand-in runtime. The
// JobClock in timing/ follows the turns: it walks each distinct launch once, keeps track of what L2 holds,
// and gives each turn its start and end. `total` sums that up by kernel, and `advise` ranks what to change.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "roofcast/analysis/transfer.hpp"
#include "roofcast/job/recording.hpp"
#include "roofcast/library/call.hpp"
#include "roofcast/loading/load.hpp"
#include "roofcast/whatif/settings.hpp"

namespace roofcast {

/// This is all that `roofcast predict` is told about one launch, but for the card.
struct KernelStep {
  std::string file;
  LoadOptions load;
  Launch launch;
  Conditions conditions;
  Settings settings;
  Copies copies;
  std::string link;                        ///< empty: the card's own
  bool fixed_cache = false;                ///< conditions.cache holds, whatever the steps before left in L2
  std::shared_ptr<const Kernel> kernel{};  ///< if it is loaded already
  std::shared_ptr<const RecordedArguments> recorded{};  ///< in place of launch.args

  [[nodiscard]] bool has_copies() const { return copies.to_device_bytes > 0 || copies.to_host_bytes > 0; }
};

struct CopyStep {
  double bytes = 0;
  CopyDirection direction = CopyDirection::to_device;
  HostMemory memory = HostMemory::pinned;
  std::string link;
  MemoryRange on_device{};  ///< of a recorded copy
  std::int64_t rows = 1;    ///< There are more if gaps lie between them.
};

/// This is a copy within the device, or a memset.
struct DeviceCopyStep {
  double bytes = 0;
  MemoryRange to{};
  std::uint64_t from = 0;
  bool fills = false;
  std::int64_t rows = 1;  ///< There are more if gaps lie between them.
};

/// This is a call of cuBLAS or cuDNN.
struct CallStep {
  library::LibraryCall call;
  std::vector<std::uint64_t> addresses{};  ///< of a recorded call's operands
  Conditions conditions{};
};

/// Of this library call, only the totals are known.
struct LibraryStep {
  double flops = 0;
  double bytes = 0;
  std::string precision;
  double efficiency = 1;  ///< the share of the card's sustained rates that the library reaches
};

struct JobStep {
  std::string name;  ///< may be empty
  std::int64_t repeat = 1;
  std::variant<KernelStep, CopyStep, LibraryStep, DeviceCopyStep, CallStep> work;
  int line = 0;  ///< in its launch file
};

struct Job {
  std::string path;
  std::string device;  ///< the card to use if no other is named; may be empty
  std::vector<JobStep> steps;
  std::optional<ProgramRun> program{};  ///< set for a recording
  std::vector<Turn> order{};  ///< of a recording; other jobs go round their steps until each has had its repeats
  double host_speed = 1;      ///< The host is so many times as fast as the one that made the recording.

  /// Returns the step of a job that is one launch, made once, and otherwise null.
  [[nodiscard]] KernelStep* single_launch();
};

/// The step's settings are not yet made in it.
Scenario scenario_of(const KernelStep& step, const Device& device);

/// An empty name stands for the card's own link.
Link link_for(const std::string& name, const Device& device);

}  // namespace roofcast
