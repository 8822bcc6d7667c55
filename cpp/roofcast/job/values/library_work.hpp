#pragma once

#include <functional>

#include "roofcast/job/job.hpp"
#include "roofcast/job/values/step.hpp"
#include "roofcast/library/computation.hpp"

namespace roofcast::values {

/// Returns what device memory holds now, or nothing if that is not known exactly.
using ExactBytes = std::function<std::optional<std::string>(const MemoryRange& range)>;

/// Describes what a library's call does to memory. `read` is asked only for a batch's list of pointers.
std::shared_ptr<Work> library_work(const CallStep& call, const std::shared_ptr<const library::Computation>& computation,
                                   const ExactBytes& read);

/// A product of guesses is no better than a guess. So unless it is tiny it is guessed too, and nothing runs for its
/// sake.
std::shared_ptr<Step> library_step(const std::shared_ptr<Work>& work, const library::Computation& computation,
                                   const MemoryMap& memory, std::int64_t instructions_left);

/// Tells a sparse product whether its entries are scattered, if a sample of their indices is known without any work.
void note_pattern(library::LibraryCall& call, const library::Computation& computation, const MemoryMap& memory);

}  // namespace roofcast::values
