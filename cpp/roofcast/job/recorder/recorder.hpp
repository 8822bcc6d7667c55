// This folder runs a program and makes a Job of what it asks of the GPU.
//
// run.cpp starts it with the stand-in runtime (cpp/runtime) preloaded, and Server passes on the messages of each of its
// processes. The Recorder answers them. It has a CodeStore for kernels, an AddressBook that tells pointers from
// numbers, a StepTable of distinct work, and a StreamOrder of turns. For the time between two events, it runs the
// JobClock.
#pragma once

#include "roofcast/job/recorder/step_table.hpp"
#include "roofcast/job/recorder/stream_order.hpp"
#include "roofcast/job/run.hpp"
#include "roofcast/job/timing/clock.hpp"

namespace roofcast::recorder {

class Recorder {
 public:
  Recorder(const Device& device, const toolchain::ScratchFolder& folder, const Progress& progress);

  /// Returns the reply, which for most messages is empty. The number tells connections apart.
  std::string take(int connection, const messages::Envelope& envelope, std::string_view tail);

  /// Counts launches, library calls and copies, inside the profiler's range or not.
  [[nodiscard]] std::int64_t steps_taken() const { return steps_taken_; }

  /// Tells whether a process other than this one used CUDA and then died without exiting.
  [[nodiscard]] bool lost_a_process_besides(int process_id) const {
    return unfinished_.size() > unfinished_.count(process_id);
  }

  /// `run` says what was run and how it ended.
  RecordedJob finish(std::string name, ProgramRun run);

 private:
  struct Process {
    int number = 0;
    std::vector<std::string> modules{};
    std::vector<std::pair<const KnownKernel*, int>> kernels{};  ///< Each comes with its module.
    AddressBook addresses{};
    std::int64_t last_refused_bytes = 0;  ///< This is 0 unless its latest request for memory was refused.
  };
  class Handler;

  void add_turn(const messages::Queue& queue, std::int32_t step);
  void note_request(Process& process, const messages::MemoryRequest& request);
  void warn_of_fallbacks(int exit_status);
  void warn(const std::string& warning);
  void count(std::vector<CountedName>& names, std::string_view name) const;

  const Device& device_;
  const Progress& progress_;
  Job job_;
  ProgramRun run_;
  CodeStore code_;
  StepTable steps_{job_.steps};
  StreamOrder order_{job_.order};
  timing::JobClock clock_{job_, device_};
  std::map<int, Process> processes_;
  std::set<int> unfinished_;  ///< These processes have said Hello, but not Goodbye.
  std::set<std::string> frameworks_;
  std::multiset<std::int64_t> refused_bytes_;
  std::int64_t peak_card_bytes_ = 0;
  std::int64_t steps_taken_ = 0;
};

}  // namespace roofcast::recorder
