#pragma once

#include "roofcast/execution/executable.hpp"
#include "roofcast/job/values/pieces.hpp"

namespace roofcast::values {

/// Memory that some work reads or writes through one pointer.
struct Use {
  bool writes = false;
  MemoryRange possible{};  ///< it stays within this
  MemoryRange likely{};    ///< a run is first tried with only this much worked out
  MemoryRange sampled{};   ///< it was seen to cover this, which a guess then fills
  Guess guess{};

  MemoryRange usual{};    ///< the whole array to which it points, which replaces `likely` once it has strayed
  std::size_t array = 0;  ///< these two are filled in by `Work::lay_out`
  std::size_t output = 0;
};

/// A way to get some of a step's outputs.
struct Attempt {
  static constexpr std::int64_t impossible = INT64_MAX;

  std::vector<bool> uses{};                ///< those that take part
  std::vector<bool> outputs{};             ///< those that it gives
  std::int64_t instructions = impossible;  ///< an estimate
  execution::Goal goal{};
};

/// What a step does. Steps that do the same to the same places share it.
class Work {
 public:
  explicit Work(std::string title) : name(std::make_shared<const std::string>(std::move(title))) {}
  virtual ~Work() = default;
  Work(const Work&) = delete;
  Work& operator=(const Work&) = delete;
  Work(Work&&) = delete;
  Work& operator=(Work&&) = delete;

  /// It lives as long as the work. Its outputs include the wanted ones.
  virtual const Attempt& attempt(const std::vector<bool>& wanted) = 0;
  /// There is a segment for each array that takes part. `details` are those of the step.
  virtual execution::Outcome run(const Attempt& attempt, std::vector<execution::Segment> segments,
                                 const std::string& details, const execution::Options& options) = 0;
  /// This is 0 unless a part of it can run alone.
  [[nodiscard]] virtual std::int64_t blocks() const { return 0; }
  /// Whether a use has been seen to leave its likely range, and noting that it has.
  [[nodiscard]] virtual bool strays(std::size_t /*use*/) const { return false; }
  virtual void note_straying(std::size_t /*use*/) {}
  /// Notes that an attempt could not be finished within so many instructions.
  virtual void note_overrun(const Attempt& attempt, std::int64_t instructions) = 0;

  const std::shared_ptr<const std::string> name;
  std::vector<Use> uses;
  std::vector<MemoryRange> arrays;   ///< the possible ranges of all uses, joined where they overlap
  std::vector<MemoryRange> outputs;  ///< likewise of those that write. What it prints is a last one, with no bytes.

 protected:
  void lay_out(bool prints);
};

/// Work that has not run, with the memory as it found it.
struct Step {
  std::shared_ptr<Work> work;
  std::shared_ptr<const std::string> details{};  ///< what steps of one work may differ in: a launch's parameters
  std::vector<Pieces> found{};                   ///< by array
  std::vector<std::weak_ptr<Output>> outputs{};  ///< those that have expired were overwritten or freed
  std::vector<MemoryRange> further{};            ///< by use, what earlier runs have shown to be required
  int repeats = 0;
  bool foreseen_guess = false;  ///< it will be guessed, or is seen to read what will be
  std::uint64_t number = 0;     ///< higher for later steps
  std::uint64_t visit = 0;      ///< marks it in a search
};

struct Sample;

struct Output {
  Output(std::shared_ptr<Step> maker, std::size_t number) : step(std::move(maker)), index(number) {}
  ~Output();
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  Output(Output&&) = delete;
  Output& operator=(Output&&) = delete;

  std::shared_ptr<Step> step;  ///< null once `result` is known
  std::size_t index;
  Pieces result;  ///< where the step wrote nothing, it may still hold earlier outputs
  std::string printed;
  std::shared_ptr<const Sample> sample;  ///< once one has been taken
};

std::shared_ptr<Step> step_for(std::shared_ptr<Work> work, std::shared_ptr<const std::string> details,
                               const MemoryMap& memory);

/// Puts the step's outputs into the memory. Returns the one that holds what it prints, if it may print.
std::shared_ptr<Output> submit(const std::shared_ptr<Step>& step, MemoryMap& memory);

/// What must be worked out before a use's step runs. The step's pieces must be resolved.
MemoryRange required_range(const Step& step, std::size_t use);
void widen_required_range(Step& step, std::size_t use, const MemoryRange& wanted);

}  // namespace roofcast::values
