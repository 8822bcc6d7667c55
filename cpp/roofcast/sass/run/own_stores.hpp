#pragma once

#include <exception>
#include <optional>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "roofcast/sass/run/trace.hpp"

namespace roofcast::sass {

/// This is thrown where a block loads what it has stored by instructions whose values the slice has dropped. The walk
/// then starts again on a slice that keeps them.
struct DroppedStores : std::exception {
  std::set<int> forms;
};

/// Records what one block has stored to global memory. Of most stores only the places are known.
class OwnStores {
 public:
  struct Cell {
    u32 word = 0;
    u32 written = 0;  ///< These bits of `word` were written.
    Taint taint = 0;
    Taint moves = 0;  ///< Its place moves linearly along these axes of the grid.
    int thread = 0;   ///< This one wrote it last, or -1 stands for several.
  };

  void clear();

  /// Tells whether the block has stored a value to the buffer.
  [[nodiscard]] bool holds(int buffer) const { return !cells_.empty() && buffers_.contains(buffer); }
  /// Returns the bytes at a place, in the cell's low bits. A place that skipped iterations stored to reads as one that
  /// the others did.
  [[nodiscard]] std::optional<Cell> read(int buffer, i64 offset_bytes) const;
  /// Tells whether anything changed.
  bool write(int buffer, i64 offset_bytes, const Cell& bytes);

  /// Notes where a store or an atomic went. `has_values` tells whether it also calls `write`.
  void note_places(const TracedAccess& access, const Patterns& patterns, i64 basic_block_run, bool has_values);
  /// Notes that the stores since a run of a basic block also stand for iterations that were skipped.
  void note_skip(i64 since_basic_block_run);
  /// Tells whether the block has stored anything to the buffer without values.
  [[nodiscard]] bool lacks_values(int buffer) const;
  /// Throws DroppedStores if it has done so to this word. The latest store of the reading form is the atomic itself.
  void require_value(int buffer, i64 offset_bytes, int reading_form) const;

 private:
  /// Holds the places in one buffer to which one instruction has stored.
  struct Footprint {
    int form = 0;
    int buffer = 0;
    int width_bytes = 0;
    bool has_values = false;
    const Patterns* patterns = nullptr;
    Extent hull{};
    i64 basic_block_run = 0;  ///< The latest store was in this run.
    bool has_gaps = false;    ///< Some places within the hull are not listed.

    // Lanes are only listed once a load falls within the hull, which in most kernels none does.
    mutable std::vector<Placement> unlisted{};
    mutable std::vector<i64> offsets_bytes{};
    mutable std::unordered_set<i64> words{};
    mutable i64 period_bytes = 0;  ///< It divides all the distances between them.

    void list(bool with_latest) const;
    /// Finds the listed place that a byte belongs to, or that stands in for it. It is unset if no store reached the
    /// byte.
    [[nodiscard]] std::optional<i64> source_of(i64 offset_bytes, bool with_latest = true) const;
  };

  [[nodiscard]] std::optional<Cell> read_cell(int buffer, i64 offset_bytes) const;

  std::unordered_map<u64, Cell> cells_;
  std::set<int> buffers_;
  std::vector<Footprint> footprints_;
};

}  // namespace roofcast::sass
