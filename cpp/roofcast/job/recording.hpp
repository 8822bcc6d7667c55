// A job that was recorded from a program holds these things beyond its steps.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "roofcast/job/ranges.hpp"
#include "roofcast/sass/arguments/bound_launch.hpp"

namespace roofcast {

/// These are device addresses, as the program saw them.
struct MemoryRange {
  std::uint64_t address = 0;
  std::int64_t bytes = 0;

  [[nodiscard]] std::uint64_t end() const { return address + bytes; }
};

/// These bytes of the program's data lie in the host's memory.
struct HostData {
  HostData(std::string_view view, std::shared_ptr<const void> holder) : bytes(view), owner(std::move(holder)) {}
  static std::shared_ptr<HostData> of(std::string bytes);

  std::string_view bytes;
  std::shared_ptr<const void> owner;
  mutable std::atomic<bool> needed = false;  ///< some walk has read it
};

/// A part of a region held this when a launch started: the data, or else one word again and again.
struct KnownBytes {
  std::int64_t offset_bytes = 0;
  std::int64_t bytes = 0;
  std::shared_ptr<const HostData> data{};
  std::uint32_t word = 0;
};

/// A launch can reach this memory: an allocation from the lowest pointer into it, a texture, a tensor map or a
/// variable.
struct MemoryRegion {
  std::string name;
  MemoryRange range;
  std::vector<std::int64_t> pointers{};  ///< where the parameters point, as ascending offsets in bytes
  bool variable = false;                 ///< then the name is its symbol; variables come last
  std::uint64_t handle = 0;              ///< of a texture or a tensor map
  int texel_bytes = 0;
  std::int64_t pitch_bytes = 0;
  bool filtered = false;
  sass::TensorMap tensor_map{};
  std::vector<KnownBytes> contents{};  ///< in order, and only where they steer the launch
};

/// Equal for regions that share their contents.
std::uint64_t contents_key(const MemoryRegion& region);

struct RecordedArguments {
  std::vector<std::string> parameters;  ///< the bytes of each, with the program's own pointers
  std::vector<MemoryRegion> regions;
  bool guessed = false;  ///< some of the data that steers it is missing, or follows from a guess
};

/// This is how long the host worked, on the machine that made the recording.
struct HostTime {
  float own_seconds = 0;   ///< The program's own code ran, or slept, for so long.
  float call_seconds = 0;  ///< CUDA's calls would have taken so long, without their waits.

  [[nodiscard]] double seconds() const { return double{own_seconds} + call_seconds; }
};

/// A turn is one entry in the order of a job's work.
struct Turn {
  static constexpr std::int32_t none = -1;
  static constexpr std::int32_t host = 0;  ///< the stream that stands for the host; all later work waits for it

  std::int32_t step = none;   ///< index into Job::steps; none if the stream only waits
  std::int32_t after = none;  ///< an earlier turn that must have ended
  std::int32_t stream = 1;
  std::int64_t times = 1;   ///< how often it counts: 0 outside the profiler's range
  HostTime host_time{};     ///< The host spent this between the turn before and this one.
  bool from_graph = false;  ///< It is a node of a graph, and takes no place in the launch queue.
  bool dependent = false;   ///< It is a programmatic dependent launch, which need not wait for the gap before it.
};

struct CountedName {
  std::string name;
  std::int64_t calls = 0;
};

struct ProgramRun {
  std::vector<std::string> command;  ///< the program alone, since its arguments may hold secrets
  std::string device;                ///< the card whose figures the program was told
  int exit_status = 0;               ///< as a shell gives it: 128 plus the number of a signal
  std::string ending;                ///< as in "exited with status 1"
  bool profiled = false;
  std::int64_t peak_memory_bytes = 0;
  std::vector<CountedName> uncounted{};
  std::vector<CountedName> unknown_results{};  ///< the host's reads of guessed values, by the work behind them
  std::vector<std::string> warnings{};
  std::vector<std::string> assumptions{};
  std::shared_ptr<const void> files{};       ///< keeps the steps' files from being removed
  bool stopped = false;                      ///< at a limit or by an interruption, whatever its exit status
  std::int64_t failed_allocation_bytes = 0;  ///< the largest allocation that the card refused; 0 if there was none
  std::int64_t managed_bytes = 0;  ///< the part of the peak that need not fit the card, because it is managed memory
  std::int64_t usable_memory_bytes = 0;           ///< of the card that it ran on; 0 if that is unknown
  std::vector<std::string> installed_kernels{};   ///< the symbols of those that came from libraries
  std::shared_ptr<const ProgramRanges> ranges{};  ///< null if it has none

  /// Its recording then holds only part of its work, or other work than it was meant to do.
  [[nodiscard]] bool failed() const { return exit_status != 0 || stopped || failed_allocation_bytes > 0; }
};

}  // namespace roofcast
