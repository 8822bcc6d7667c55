#pragma once

#include "roofcast/workload/launch.hpp"

namespace roofcast::sass {

/// Reads a buffer, with its contents, from one of NumPy's .npy files.
Argument read_npy(const std::string& path);

}  // namespace roofcast::sass
