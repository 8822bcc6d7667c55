#pragma once

#include <list>

#include "roofcast/job/values/step.hpp"

namespace roofcast::values {

/// Keeps the latest arrays that had to be put together from pieces, as weights are read again and again.
class Assemblies {
 public:
  /// The buffer must not be written.
  std::shared_ptr<Buffer> of(const MemoryRange& array, const Pieces& pieces);

 private:
  struct Entry {
    std::uint64_t identity = 0;
    std::shared_ptr<Buffer> buffer;
    std::int64_t used_bytes = 0;
  };
  std::list<Entry> entries_;  ///< The latest comes first.
  std::int64_t used_bytes_ = 0;
};

/// The memory on which one attempt runs.
///
/// Only the required ranges of a step's arrays are filled. The other pieces are *holes*, and may be outputs that nobody
/// has worked out. If the run reads a hole, or writes only a part of one, it must be repeated with more.
class Stage {
 public:
  /// All required pieces must be known. With `last_run`, the step may write straight into a buffer that only it holds.
  Stage(Step& step, const Attempt& attempt, Assemblies& assemblies, bool last_run);

  [[nodiscard]] bool has_holes() const;
  [[nodiscard]] std::vector<execution::Segment> segments() const;
  /// Widens the required ranges of `repeated` where the run needed more, and returns whether it did anywhere.
  [[nodiscard]] bool met_holes(const execution::Outcome& outcome, Step& repeated) const;
  /// Returns the trust in all that the run has read.
  [[nodiscard]] Trust trust_in(const execution::Outcome& outcome) const;
  /// Replaces the step's pieces with what the run has left.
  void keep_results(const execution::Outcome& outcome, const Trust& trust);

 private:
  struct Array {
    std::size_t index = 0;
    bool written = false;
    Pieces filled{};
    std::vector<MemoryRange> holes{};
    std::shared_ptr<Buffer> buffer{};
    std::int64_t offset_bytes = 0;  ///< The array starts here in the buffer.
    std::unique_ptr<Buffer> marks{};
    std::size_t first_segment = 0;
    /// It is cut into segments where holes begin and end, so that reads on both sides of one do not seem to meet it.
    std::vector<MemoryRange> parts{};
  };

  void find_holes(Array& array) const;
  bool take_over_buffer(Array& array);
  [[nodiscard]] static std::vector<MemoryRange> ranges_of(const Array& array,
                                                          const std::vector<execution::Touched>& touched);

  Step& step_;
  const Attempt& attempt_;
  std::vector<Array> arrays_;
};

}  // namespace roofcast::values
