#pragma once

#include "roofcast/job/values/step.hpp"

namespace roofcast::values {

/// Holds what a step's first blocks write to an output. It has the right type, sign and size: indices are valid, and
/// logarithms of probabilities are negative.
struct Sample {
  /// They begin at the output's start, and are null if those blocks write nothing there.
  std::shared_ptr<const std::string> bytes{};
  /// Counts, keys and indices must agree with each other, so a sample of them serves less well than one of floats.
  bool has_integers = false;
};

/// Runs the attempt's first blocks on the start of its inputs, which are guessed where they are unknown.
Sample sample_of(Step& step, const Attempt& attempt, std::size_t output);

/// Gives what an output holds if its step does not run. An array that the step changes in place keeps its old values,
/// which are plausible. The others get values of their type, or the repeated `sample` if there is one.
Pieces guessed_result(const Step& step, std::size_t output, const Sample& sample = {});

}  // namespace roofcast::values
