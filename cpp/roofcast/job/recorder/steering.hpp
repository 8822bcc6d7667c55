#pragma once

#include "roofcast/job/values/evaluator.hpp"
#include "roofcast/job/values/kernel_work.hpp"
#include "roofcast/sass/walk.hpp"

// A launch's walk is steered by some of its parameters, and by the arrays whose values reach an address or a branch.
namespace roofcast::recorder {

/// A simple walk takes about as long as so many executed instructions.
inline constexpr std::int64_t walk_instructions = 100'000;

/// Hashes the parameters' bytes that are read. `offsets_bytes` are the parameters' in their bank.
std::uint64_t steering_key(const std::vector<std::string>& parameters, const std::vector<int>& offsets_bytes,
                           const sass::ParameterReads& reads);

struct SteeringArray {
  MemoryRange range;
  std::string symbol;     ///< Only a variable has one.
  values::Pieces pieces;  ///< They are only words and buffers.
};

struct SteeringData {
  std::vector<SteeringArray> arrays;
  bool missing = false;  ///< Some values that matter could not be worked out.
  bool guessed = false;  ///< Some are missing, or follow from a guess.

  /// It is equal only if the values are.
  [[nodiscard]] std::uint64_t identity() const;
  /// This covers only what the host has copied in.
  [[nodiscard]] std::uint64_t identity_of_inputs() const;
};

/// Values that decide an address, a loop or much code are worked out. Others are taken only where they are known.
SteeringData gather_steering_data(values::Step& step, const values::KernelWork& work, const sass::Steering& steering,
                                  values::Evaluator& evaluator);

/// Tells what a launch does, counted by executing its addresses and branches.
struct ExecutedCounts {
  std::vector<std::int64_t> counts{};
  std::int64_t cost_instructions = 0;  ///< Counting them took this many.

  /// Counts agree within a fiftieth, which is a fraction of the model's own error.
  [[nodiscard]] bool agrees_with(const ExecutedCounts& other) const;
};

/// Returns nothing where that would take longer than a walk. With `sampled`, it runs only a few blocks.
std::optional<ExecutedCounts> executed_counts(values::Step& step, values::KernelWork& work, bool reads_data,
                                              bool sampled, values::Evaluator& evaluator);

/// Counts the instructions of blocks all over the grid, which run with no memory. Empty if those are too long.
std::optional<ExecutedCounts> sampled_counts(values::KernelWork& work, const std::string& arguments);

}  // namespace roofcast::recorder
