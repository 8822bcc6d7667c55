#pragma once

#include <deque>
#include <optional>
#include <unordered_map>

#include "roofcast/sass/run/mask.hpp"
#include "roofcast/workload/access.hpp"

namespace roofcast::sass {

/// Keeps the distinct arrangements of lanes in one walk. In each, the first active thread is at offset 0.
class Patterns {
 public:
  struct Entry {
    Pattern offsets;
    u32 warps = 0;  ///< These warps have an active thread.
    int threads = 0;
    i64 lowest = 0;
    i64 highest = 0;
  };

  /// Says how far one placement is from another, over the threads that are active in both.
  struct Shift {
    i64 bytes = 0;     ///< The middle thread moves this far.
    i64 disorder = 0;  ///< The threads disagree by this much, or by 0 if they move as one.
  };

  static constexpr int idle = 0;  ///< No thread is active in this pattern.

  explicit Patterns(int threads);

  /// `offsets` holds one value for each thread of `mask`, and anything for the others. It is overwritten.
  Placement intern(Pattern& offsets, const Mask& mask);
  const Entry& operator[](int pattern) const { return entries_[pattern]; }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] std::optional<Shift> shift(const Placement& from, const Placement& to) const;

 private:
  static std::optional<Shift> shift_between(const Pattern& before, const Pattern& after);

  std::deque<Entry> entries_;
  mutable std::unordered_map<u64, std::optional<Shift>> shifts_;  ///< The key is a pair of patterns.
  std::unordered_multimap<u64, int> by_hash_;
};

}  // namespace roofcast::sass
