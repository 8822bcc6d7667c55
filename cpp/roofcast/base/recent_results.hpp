#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "roofcast/base/hash.hpp"

namespace roofcast {

/// Remembers what a pure function gave lately, by the words of its input. A sweep's configurations have many parts in
/// common. Each thread needs its own.
template <class Result>
class RecentResults {
 public:
  using Key = std::vector<std::int64_t>;

  template <class Compute>
  Result find_or(const Key& key, Compute compute) {
    if (key.size() > longest_key) return compute();
    Entry& entry = entries_[hash_array(std::span(key)) % slots];
    if (entry.key != key) {
      entry.result = compute();
      entry.key = key;
    }
    return entry.result;
  }

 private:
  static constexpr std::size_t slots = 2048;
  static constexpr std::size_t longest_key = 600;  // This keeps all keys together under 10 MB.

  struct Entry {
    Key key;  ///< It is empty while unused, which no input is.
    Result result{};
  };

  std::vector<Entry> entries_ = std::vector<Entry>(slots);
};

}  // namespace roofcast
