// This folder finds what to change in a whole job, and only in code that the user can change.
//
// Each piece of advice edits a ChangedJob as the programmer would edit the program. Its gain is what the clock then
// shows, so a faster kernel gains nothing where the host sets the pace. docs/reports.md says what each kind assumes.
#pragma once

#include "roofcast/job/breakdown/timed_job.hpp"

namespace roofcast::advising {

/// A change keeps the number of turns, so that the steps stay where they are.
struct ChangedJob {
  explicit ChangedJob(const JobTotal& total);

  /// Gives the turn a demand of its own, which starts as its work's.
  timing::Demand& own_demand(Turn& turn);

  /// Runs the clock, and adds the advice with its gains.
  void propose(std::string kernel, Advice advice, std::vector<JobAdvice>& list) const;

  const JobTotal& total;
  const TimedJob& job;
  std::vector<Turn> order;
  std::vector<timing::Demand> demands;  ///< A turn's step is an index into these.
};

/// These add all that they find, whatever it gains.
void advise_on_kernels(const JobTotal& total, const Progress& progress, std::vector<JobAdvice>& list);
void advise_on_calls(const JobTotal& total, std::vector<JobAdvice>& list);
void advise_on_host(const JobTotal& total, std::vector<JobAdvice>& list);

/// Tells whether the user writes in PyTorch, and not in CUDA.
bool uses_pytorch(const TimedJob& job);

/// Says where the program asks for a turn, as in " at train.py:12 (aten::item)". It is empty if no range tells.
std::string place_of(const TimedJob& job, std::size_t turn);

}  // namespace roofcast::advising
