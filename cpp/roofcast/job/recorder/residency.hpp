#pragma once

#include <map>

#include "roofcast/job/recording.hpp"

namespace roofcast::recorder {

/// Tracks which pages of managed memory lie on the host. The others lie on the card, once it has reached their
/// allocation.
class Residency {
 public:
  /// Returns the bytes that were not there yet.
  std::int64_t move_to_host(const MemoryRange& range);
  /// Returns the bytes that were on the host.
  std::int64_t take_from_host(const MemoryRange& range);

 private:
  std::map<std::uint64_t, std::uint64_t> on_host_;  ///< It maps each range's start to its end.
};

}  // namespace roofcast::recorder
