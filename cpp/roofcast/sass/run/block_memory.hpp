#pragma once

#include <vector>

#include "roofcast/sass/run/taint.hpp"

namespace roofcast::sass {

/// Holds the shared memory of a block, or the local memory of its threads, for kernels that pass indices through it.
class BlockMemory {
 public:
  /// Each of `owners` has its own copy.
  explicit BlockMemory(int owners) : owners_(owners) {}

  void clear();
  /// A word that was never written, as in a loop that was summarised, reads as one that was. Adds to `from`.
  u32 read(int owner, i64 offset_bytes, int bytes, Taint& from) const;
  /// Tells whether anything changed.
  bool write(int owner, i64 offset_bytes, int bytes, u32 word, Taint from);

 private:
  struct Cell {
    u32 word = 0;
    bool written = false;
    Taint taint = 0;
  };

  [[nodiscard]] std::size_t index_of(int owner, i64 offset_bytes) const;

  std::size_t owners_;
  std::vector<Cell> cells_;
  std::vector<std::size_t> written_;
};

}  // namespace roofcast::sass
