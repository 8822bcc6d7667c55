#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "roofcast/advice/edits.hpp"
#include "roofcast/advice/remedy.hpp"

namespace roofcast::advice {

/// Describes accesses to shared memory whose extents overlap, which must therefore agree on one layout.
struct SharedArray {
  Extent extent;
  MemoryUses uses;
};

/// They come in order of address.
std::vector<SharedArray> shared_arrays(const Baseline& baseline);

enum class LayoutKind : bool { padded, swizzled };

/// Describes another place for each element of an array that is seen as rows.
struct SharedLayout {
  LayoutKind kind = LayoutKind::padded;
  std::int64_t start_bytes = 0;
  std::int64_t row_bytes = 0;
  /// This is the padding after each row, or the size of the pieces that a swizzle permutes.
  std::int64_t unit_bytes = 0;

  /// Returns the pieces among which a swizzle permutes: as many as span the banks once.
  [[nodiscard]] std::int64_t pieces() const { return line_bytes / unit_bytes; }

  std::int64_t operator()(std::int64_t address) const;
};

/// Returns the layout of this kind with fewest passes through the banks, over all of the array's accesses. Returns
/// nothing unless it removes most of the conflicts.
std::optional<SharedLayout> best_layout(const SharedArray& array, LayoutKind kind);

}  // namespace roofcast::advice
