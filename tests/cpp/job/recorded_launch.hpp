#pragma once

#include "roofcast/job/job.hpp"

namespace roofcast {

/// This is the recording of a program that exits with 0, after one launch that these bytes steer.
inline Job recorded_launch(const std::string& bytes) {
  const auto data = HostData::of(bytes);
  data->needed = true;
  const MemoryRegion region{.name = "arg0",
                            .range = {1ULL << 40, std::ssize(bytes)},
                            .pointers = {0},
                            .contents = {{0, std::ssize(bytes), data}}};
  const RecordedArguments arguments{{std::string(8, '\0'), std::string(8, '\0')}, {region}};
  const KernelStep launch{.file = "tests/released/stored/recording.files/d9017982f4426be21000.fatbin",
                          .load = {"by_length"},
                          .launch = {.grid = Dim3{1}, .block = Dim3{32}},
                          .recorded = std::make_shared<RecordedArguments>(arguments)};
  return {.path = "app",
          .device = "a100",
          .steps = {{.work = launch}},
          .program = ProgramRun{.command = {"./app", "--token=hunter2"},
                                .device = "a100",
                                .ending = "exited with status 0",
                                .peak_memory_bytes = std::ssize(bytes)},
          .order = {{.step = 0}}};
}

}  // namespace roofcast
