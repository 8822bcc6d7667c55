#pragma once

#include "roofcast/job/values/step.hpp"

namespace roofcast::values {

/// Gives what an output holds if its step does not run. An array that the step changes in place keeps its old values,
/// which are plausible. The others get values of their type, or the repeated `sample` if there is one.
Pieces guessed_result(const Step& step, std::size_t output, const std::shared_ptr<const std::string>& sample = {});

/// Runs the attempt's first blocks on the start of its inputs, guessed where they are unknown, and returns the first
/// bytes that they write to the output. These have the right type, sign and size: indices are valid, and logarithms of
/// probabilities are negative. Returns null if there are none.
std::shared_ptr<const std::string> sample_of(Step& step, const Attempt& attempt, std::size_t output);

/// Whether a sample serves as well as the attempt's whole result. It does not for integers, such as counts and keys,
/// which must agree with each other, nor where data decides the places, as in a sort.
bool sample_suffices(const Work& work, const Attempt& attempt);

}  // namespace roofcast::values
