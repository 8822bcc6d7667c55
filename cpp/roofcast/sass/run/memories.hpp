#pragma once

#include <optional>

#include "roofcast/sass/run/addresses.hpp"
#include "roofcast/sass/run/block_memory.hpp"
#include "roofcast/sass/run/own_stores.hpp"

namespace roofcast::sass {

/// Shows all memory as one block sees it: its own shared and local memory, and its own stores over the launch's
/// buffers.
class Memories {
 public:
  /// Says where the words of a load came from.
  struct Found {
    Taint stored = 0;                ///< Those that the block wrote have this taint.
    Taint moves = taint::any_block;  ///< All of those moved linearly along these axes of the grid.
    bool own = false;                ///< The block wrote some of them.
    bool initial = false;            ///< Some are as they were at the launch.
  };

  /// Reads the words of one effect.
  class Reader {
   public:
    Reader(const Memories& memories, const LaunchMemory& launch, const Addresses& at);
    u32 operator()(int thread, i64 offset_bytes);

    Found found;

   private:
    u32 read_buffer(int thread, i64 offset_bytes);

    const Memories& memories_;
    const LaunchMemory& launch_;
    const Addresses& at_;
    std::optional<Contents> retyped_;
  };

  explicit Memories(int threads) : local_(threads) {}

  void clear();
  /// Tells whether anything changed. `value` is the word's own taint.
  bool write(const Addresses& at, int thread, i64 offset_bytes, u32 word, Taint value);

  OwnStores global;

 private:
  BlockMemory shared_{1};
  BlockMemory local_;
};

}  // namespace roofcast::sass
