#pragma once

#include <string>
#include <vector>

namespace roofcast {

/// Throws unless a file can be written there that replaces none of `others`, under any of their names. Those are the
/// work's inputs and its other outputs, and a folder among them stands for all that it holds. Call it before the work.
void check_output_path(const std::string& path, const std::vector<std::string>& others = {});

/// Returns those words of a command that name files, and so may be its inputs.
std::vector<std::string> files_among(std::vector<std::string> words);

}  // namespace roofcast
