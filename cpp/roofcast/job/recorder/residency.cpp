#include "roofcast/job/recorder/residency.hpp"

#include <algorithm>

namespace roofcast::recorder {

std::int64_t Residency::move_to_host(const MemoryRange& range) {
  const std::int64_t already_bytes = take_from_host(range);
  on_host_[range.address] = range.end();
  return range.bytes - already_bytes;
}

std::int64_t Residency::take_from_host(const MemoryRange& range) {
  std::int64_t bytes = 0;
  auto next = on_host_.upper_bound(range.address);
  if (next != on_host_.begin() && std::prev(next)->second > range.address) --next;
  while (next != on_host_.end() && next->first < range.end()) {
    const auto [begin, end] = *next;
    next = on_host_.erase(next);
    bytes += static_cast<std::int64_t>(std::min(end, range.end()) - std::max(begin, range.address));
    if (begin < range.address) on_host_[begin] = range.address;
    if (end > range.end()) on_host_[range.end()] = end;
  }
  return bytes;
}

}  // namespace roofcast::recorder
