// A launch file names other files by paths that are relative to it.
#pragma once

#include <functional>
#include <string>

namespace roofcast {

/// The name is relative to the launch file at `path`.
std::string beside(const std::string& path, const std::string& name);

/// Replaces the path of each .npy file in the argument by what `moved` makes of it.
std::string with_moved_files(std::string argument, const std::function<std::string(const std::string&)>& moved);

}  // namespace roofcast
