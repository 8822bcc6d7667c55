#pragma once

#include "roofcast/advice/advice.hpp"
#include "roofcast/job/recording.hpp"

namespace roofcast::advising {

/// This is how much of a kernel the user can change.
enum class Ownership : std::uint8_t {
  none,
  own_lines,  ///< A library's template, such as thrust::transform, holds the user's functor.
  all,
};

/// `files` are those that the kernel's line information names.
Ownership ownership_of(const std::string& symbol, const std::vector<std::string>& files, const ProgramRun& run);

bool is_open_to_user(const Advice& advice, Ownership ownership);

}  // namespace roofcast::advising
