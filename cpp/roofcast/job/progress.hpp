#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace roofcast {

/// This is told often, on the caller's thread, what is being done. It may be empty, and may throw to stop the work.
using Progress = std::function<void(const std::string& doing)>;

/// Runs task(0) to task(count - 1) on all cores, as in "walking launches: 3 of 40".
void for_each_with_progress(std::size_t count, const std::function<void(std::size_t)>& task, const char* doing,
                            const Progress& progress);

}  // namespace roofcast
