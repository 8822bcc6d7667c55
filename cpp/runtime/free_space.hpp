#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace roofcast::runtime {

/// Tracks the gaps between allocations. Taking and giving back cost the logarithm of their number.
class FreeSpace {
 public:
  /// Takes the smallest gap that fits, and the lowest of those. The choice depends on the gaps alone, so a loop that
  /// allocates and frees gets the same addresses each time. The alignment is a power of two.
  std::optional<std::uint64_t> take(std::uint64_t bytes, std::uint64_t alignment) {
    const auto padding = [&](std::uint64_t start) { return -start % alignment; };
    auto gap = by_size_.lower_bound({bytes, 0});
    if (gap != by_size_.end() && padding(gap->second) + bytes > gap->first)
      gap = by_size_.lower_bound({bytes + alignment, 0});  // A gap of this size fits wherever it starts.
    if (gap == by_size_.end()) return std::nullopt;
    const auto [room, start] = *gap;
    const std::uint64_t address = start + padding(start);
    remove(start);
    add(start, address - start);
    add(address + bytes, start + room - address - bytes);
    return address;
  }

  void give_back(std::uint64_t address, std::uint64_t bytes) {
    if (by_address_.contains(address + bytes)) bytes += remove(address + bytes);
    if (const auto above = by_address_.lower_bound(address); above != by_address_.begin()) {
      const auto [start, room] = *std::prev(above);
      if (start + room == address) address = start, bytes += remove(start);
    }
    add(address, bytes);
  }

 private:
  void add(std::uint64_t start, std::uint64_t bytes) {
    if (bytes == 0) return;
    by_address_.emplace(start, bytes);
    by_size_.emplace(bytes, start);
  }

  /// Returns the gap's size.
  std::uint64_t remove(std::uint64_t start) {
    const std::uint64_t bytes = by_address_.extract(start).mapped();
    by_size_.erase({bytes, start});
    return bytes;
  }

  std::map<std::uint64_t, std::uint64_t> by_address_;
  std::set<std::pair<std::uint64_t, std::uint64_t>> by_size_;
};

}  // namespace roofcast::runtime
