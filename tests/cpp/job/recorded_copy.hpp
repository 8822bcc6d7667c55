#pragma once

#include "roofcast/job/job.hpp"

namespace roofcast {

/// This is the recording of a program that uploads these bytes, and exits with 0.
inline Job recorded_copy(const std::string& bytes) {
  const auto data = std::make_shared<HostData>();
  data->bytes = bytes;
  const CopyStep copy{
      .bytes = static_cast<double>(bytes.size()), .on_device = {1ULL << 40, std::ssize(bytes)}, .data = data};
  return {.path = "app",
          .device = "a100",
          .steps = {{.work = copy}},
          .program = ProgramRun{.command = {"./app", "--token=hunter2"},
                                .device = "a100",
                                .ending = "exited with status 0",
                                .peak_memory_bytes = std::ssize(bytes)},
          .order = {{.step = 0}}};
}

}  // namespace roofcast
