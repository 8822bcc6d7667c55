// A layout turns a recorded launch's real addresses into the numbered buffers that the walk knows.
#pragma once

#include "roofcast/job/recording.hpp"

namespace roofcast::timing {

/// This is what a walk has read of one region.
struct Reads {
  std::int64_t count = 0;
  std::int64_t unknown = 0;  ///< So many of `count` met no data.
};

/// Returns the parameters with the walk's addresses in place of the program's.
std::vector<std::string> relocated_parameters(const RecordedArguments& arguments);

/// `stated` says for each region whether the walk may trust what it reads there. If `reads` is not null, the walk's
/// reads are noted in it, so the result is then for one thread and one walk.
std::shared_ptr<const LaidOutArguments> lay_out(const std::shared_ptr<const RecordedArguments>& arguments,
                                                const std::vector<bool>& stated, std::vector<Reads>* reads);

}  // namespace roofcast::timing
