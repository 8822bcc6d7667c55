// This reads and writes launch files, whose format docs/programs.md gives.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "roofcast/job/job.hpp"

namespace roofcast {

inline constexpr int launch_file_version = 1;
inline constexpr int recording_version = 2;
inline constexpr std::int64_t max_launch_file_bytes = 1 << 20;
inline constexpr std::int64_t max_recording_bytes = 1 << 29;
inline constexpr std::int64_t max_step_repeat = 1'000'000'000'000;

/// Tells whether the file is TOML with [[step]] tables, and so no kernel description.
bool is_launch_file(const std::string& path);

Job read_launch_file(const std::string& path);

/// The files that the text names are relative to `path`, which also names it in errors. Only a recording's are
/// opened.
Job parse_launch_file(std::string_view text, const std::string& path);

/// Reads one step from its keys, with errors that name no place.
JobStep parse_step(const std::string& keys);

/// Throws unless a launch could be saved there: it replaces nothing but another saved launch.
void check_launch_file_path(const std::string& path);

void save_launch_file(const std::string& path, const KernelStep& step, const std::string& device);

/// Throws unless a recording could be saved there: it replaces nothing but another recording.
void check_recording_path(const std::string& path);

/// Writes a launch file with a [program] table, and beside it a folder with the code, the data and the order of the
/// turns. An earlier recording stays whole if this fails. It also stays if its run succeeded and this one did not,
/// which then goes to NAME.failed.toml. Returns the path that was written.
std::string save_recording(const std::string& path, const Job& job);

/// Returns the files that the job was read from, or that its steps read.
std::vector<std::string> input_files(const Job& job);

}  // namespace roofcast
