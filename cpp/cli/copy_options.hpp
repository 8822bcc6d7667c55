#pragma once

#include "option.hpp"
#include "roofcast/job/job.hpp"

namespace roofcast::cli {

struct HostOptions {
  Text memory;
  Text link;

  Options options();
};

struct CopyOptions {
  std::optional<std::int64_t> to_device_bytes;
  std::optional<std::int64_t> to_host_bytes;
  bool overlap = false;
  HostOptions host;

  Options options();

  /// Gives a single launch its copies.
  void apply(Job& job) const;
};

}  // namespace roofcast::cli
