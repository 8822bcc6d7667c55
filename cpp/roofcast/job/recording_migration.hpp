#pragma once

#include <map>

#include "roofcast/job/job.hpp"

namespace roofcast {

/// Version 1 of recordings kept data with the copies that brought it, where later ones keep it with the launches that
/// it steers. It also had a step for each allocation's end.
struct VersionOneSteps {
  struct Copied {
    std::shared_ptr<const HostData> data{};  ///< It is null for a memset, and where it was not kept.
    std::uint32_t word = 0;
    bool whole = false;  ///< The copy covers a whole allocation.
  };

  /// Each step in the file has this number among the job's steps, or Turn::none for an end.
  std::vector<std::int32_t> numbers;
  std::map<std::int32_t, Copied> copies;  ///< This and the next are keyed by the number in the file.
  std::map<std::int32_t, MemoryRange> ends;
};

/// The job's turns still have the numbers of the file.
void migrate_from_version_1(Job& job, const VersionOneSteps& steps);

}  // namespace roofcast
