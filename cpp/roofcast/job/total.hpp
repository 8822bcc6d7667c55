#pragma once

#include <optional>
#include <string>
#include <vector>

#include "roofcast/advice/advice.hpp"
#include "roofcast/job/breakdown.hpp"
#include "roofcast/job/job.hpp"
#include "roofcast/job/progress.hpp"
#include "roofcast/model/prediction.hpp"
#include "roofcast/whatif/outcome.hpp"

namespace roofcast {

/// This is a launch file's step with its gap, or a recording's calls of one kernel, library call or kind of copy.
struct StepTime {
  std::string name;  ///< It differs from the other steps' names.
  std::string kind;  ///< The kind is kernel, copy or library.
  std::int64_t repeat = 1;
  double each_seconds = 0;
  std::string bottleneck;
  std::optional<Prediction> prediction{};  ///< For a kernel, it predicts the launch that takes the most time.

  [[nodiscard]] double seconds() const { return each_seconds * static_cast<double>(repeat); }
};

/// These calls of a kernel are all the same launch.
struct LaunchTotal {
  std::int64_t calls = 0;
  double seconds = 0;
  std::shared_ptr<const Scenario> scenario;
  Conditions conditions;  ///< L2 is as most of that time found it.

  [[nodiscard]] Scenario scenario_in_job() const;
};

/// A part is a kernel, a library call of one shape, or a kind of copy. Its time is as a profiler shows it.
struct PartTotal {
  std::string name;
  std::string kind;  ///< The kinds are those of a StepTime.
  std::string mangled{};
  std::int64_t calls = 0;
  double seconds = 0;
  double bytes = 0;  ///< Only copies have these.
  std::string bottleneck{};
  std::vector<LaunchTotal> launches{};  ///< A kernel lists them longest first.
  bool guesses_data = false;            ///< Its addresses or branches depend on guessed values.
};

/// This is a change to one kernel, in all of its launches that were looked at, or to the program around the kernels.
struct JobAdvice {
  std::string kernel;        ///< It is empty for a change to the program.
  Advice advice;             ///< For a kernel, this is for its longest launch.
  double saved_seconds = 0;  ///< It saves this much of the card's time.
  double saved_elapsed_seconds = 0;
  double saved_step_seconds = 0;  ///< It saves this much of the elapsed time of the step that repeats.
};

struct TimelineEntry {
  std::int32_t part = 0;  ///< It indexes JobTotal::parts.
  std::int32_t stream = 0;
  std::int64_t calls = 1;
  double start_seconds = 0;
  double seconds = 0;
};

/// The host runs the program's own code, is within CUDA's calls, or waits for the card.
struct HostSpan {
  enum class Kind : std::uint8_t { own, calls, waiting };
  Kind kind = Kind::own;
  double start_seconds = 0;
  double seconds = 0;
};

/// These parts of the elapsed time are the host's.
struct HostTotal {
  double own_seconds = 0;
  double call_seconds = 0;
  double waiting_seconds = 0;
  std::vector<HostSpan> spans{};  ///< They are on the clock of JobTotal::timeline, and as limited in number.
};

/// This side sets the pace. With `both`, each spends much of the time waiting for the other.
enum class Pace : std::uint8_t { card, host, both };
std::string_view name_of(Pace pace);

inline constexpr std::size_t max_timeline_entries = 200'000;

struct TimedJob;

struct JobTotal {
  std::string job;
  std::string device;
  std::string device_title;
  double seconds = 0;  ///< The card is busy for so long with a host that takes no time. It is the same in every run.
  std::vector<StepTime> steps{};
  std::vector<std::string> assumptions{};
  std::vector<std::string> warnings{};  ///< These are the kernels' warnings, each after its name.
  std::vector<PartTotal> parts{};       ///< The longest comes first.
  double gap_seconds = 0;               ///< The gaps lie between launches.
  double overlap_seconds = 0;           ///< The parts and gaps exceed `seconds` by this much.
  std::int64_t peak_memory_bytes = 0;   ///< For a launch file, it is that of its largest step.
  std::optional<ProgramRun> program{};
  /// These count the host's reads of guessed values, named after the work behind them.
  std::vector<CountedName> unknown_reads{};
  std::vector<JobAdvice> advice{};        ///< `advise` fills these in, best first.
  std::vector<TimelineEntry> timeline{};  ///< It covers only the first so many turns.
  MemoryFit memory{};
  /// If the job does not run to its end on this card, this says why. It is also the first warning.
  std::string failure{};
  double elapsed_seconds = 0;  ///< This includes the host's time. It equals `seconds` unless the job is a recording.
  HostTotal host{};
  Pace pace = Pace::card;
  Breakdown breakdown{};
  std::shared_ptr<const TimedJob> timed{};  ///< Advice and the timeline run the clock again on this.
};

/// Errors name the step's line.
JobTotal total(const Job& job, const Device& device, const Progress& progress = {});

/// Looks at the program, and at the longest launches of the longest kernels that are the user's own.
void advise(JobTotal& total, const Progress& progress = {});

/// The kernel is found by its name or symbol. Its launches count from 1, longest first.
Scenario launch_of(const JobTotal& total, const std::string& kernel, std::int64_t launch = 1);

}  // namespace roofcast
