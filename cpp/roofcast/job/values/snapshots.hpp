#pragma once

#include <unordered_map>

#include "roofcast/job/values/pieces.hpp"

namespace roofcast::values {

/// Keeps the values that steer walks, for as long as the recording lasts. Equal bytes are kept once.
class Snapshots {
 public:
  /// The pieces are words and buffers. Offsets count from `start`.
  std::vector<KnownBytes> keep(const Pieces& pieces, std::uint64_t start);

  /// Counts what it had no room for.
  [[nodiscard]] std::int64_t dropped_bytes() const { return dropped_bytes_; }

 private:
  std::shared_ptr<const HostData> kept(const std::shared_ptr<Buffer>& buffer, std::int64_t offset_bytes,
                                       std::int64_t bytes);

  /// The key is a place in a version of a buffer.
  std::unordered_map<std::uint64_t, std::shared_ptr<const HostData>> by_place_;
  std::unordered_map<std::uint64_t, std::shared_ptr<const HostData>> by_contents_;
  std::int64_t kept_bytes_ = 0;
  std::int64_t dropped_bytes_ = 0;
};

}  // namespace roofcast::values
