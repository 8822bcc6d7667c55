#include "roofcast/traffic/block_reuse.hpp"

#include <algorithm>

#include "roofcast/traffic/order.hpp"

namespace roofcast {
namespace {

/// Holds the bytes that pass through each cache while a block runs some part of its program.
struct Distance {
  double l1_bytes = 0;
  double l2_bytes = 0;
};

/// Describes a part of the program, with the pieces and segments that lie in it.
struct Scope {
  std::size_t first_piece = 0;
  std::size_t end_piece = 0;
  std::size_t first_segment = 0;
  std::size_t end_segment = 0;
  std::vector<Coverage> covered;
};

class ReuseWalk {
 public:
  ReuseWalk(const BlockClass& block, const std::vector<AccessCost>& costs, const Streams& streams,
            const std::vector<GridReuse>& grid, const Caches& caches)
      : block_(block), costs_(costs), streams_(streams), grid_(grid), caches_(caches) {}

  std::vector<Segment> run() {
    sequence(0, static_cast<int>(block_.operations.size()), 0);
    return std::move(segments_);
  }

 private:
  Scope sequence(int begin, int end, std::size_t depth) {
    Scope whole = open_scope();
    std::vector<Scope> parts;
    while (begin < end) {
      const bool loop_ahead = next_loop_ < block_.loops.size() && block_.loops[next_loop_].begin < end;
      const int loop_begin = loop_ahead ? block_.loops[next_loop_].begin : end;
      const int part_end = loop_begin == begin ? block_.loops[next_loop_].end : loop_begin;
      Scope part = loop_begin == begin ? loop(block_.loops[next_loop_++], depth) : straight(begin, part_end, depth);
      if (!part.covered.empty()) parts.push_back(std::move(part));
      begin = part_end;
    }
    if (parts.size() == 1) return std::move(parts[0]);
    close(whole, depth);
    if (!parts.empty()) reuse_between(parts, whole);
    return whole;
  }

  Scope loop(const Loop& loop, std::size_t depth) {
    Scope whole = open_scope();
    const Scope body = sequence(loop.begin, loop.end, depth + 1);
    close(whole, depth);
    for (std::size_t stream = 0; stream < body.covered.size(); ++stream) {
      Coverage asked;
      asked.add(body.covered[stream], std::max(1.0, loop.trips));
      reuse(whole, stream, asked, whole.covered[stream], distance(body));
    }
    return whole;
  }

  Scope straight(int begin, int end, std::size_t depth) {
    Scope scope = open_scope();
    const auto pieces = streams_.pieces();
    while (next_piece_ < pieces.size() && pieces[next_piece_].first_operation < end) ++next_piece_;
    close(scope, depth);
    if (scope.covered.empty()) return scope;

    for (int index = begin; index < end; ++index) {
      const Operation& operation = block_.operations[index];
      const int stream = operation.access < 0 ? -1 : streams_.stream_of(operation.access);
      if (stream < 0) continue;
      auto segment = std::find_if(segments_.begin() + static_cast<std::ptrdiff_t>(scope.first_segment), segments_.end(),
                                  [&](const Segment& other) { return other.stream == stream; });
      if (segment == segments_.end()) segment = segments_.insert(segment, {stream, {}, scope.covered[stream]});
      segment->operations.push_back(index);
      segment->requested_sectors += operation.count * costs_[operation.access].sectors;
    }
    scope.end_segment = segments_.size();
    for (std::size_t index = scope.first_segment; index < scope.end_segment; ++index) {
      Segment& segment = segments_[index];
      Order order = order_within(segment.operations, block_, streams_);
      segment.new_shares = std::move(order.new_shares);
      const double part = std::min(1.0, order.lines_between_uses / segment.covered.lines);
      segment.repeat_l1_hit_rate = caches_.l1_hit_rate(part * distance(scope).l1_bytes);
      // A warp that hits in L1 comes back sooner than the card-wide mean, which shortens the distance in L2.
      segment.repeat_l2_hit_rate =
          std::max(segment.repeat_l1_hit_rate,
                   caches_.l2_hit_rate(part * distance(scope).l2_bytes * caches_.shape.repeat_distance_share));
    }
    return scope;
  }

  /// Finds what later parts share with earlier ones, at the distance of a typical part, which is the mean weighted by
  /// size.
  void reuse_between(const std::vector<Scope>& parts, const Scope& whole) {
    Distance sum;
    Distance squares;
    for (const Scope& part : parts) {
      const Distance own = distance(part);
      sum = {sum.l1_bytes + own.l1_bytes, sum.l2_bytes + own.l2_bytes};
      squares = {squares.l1_bytes + own.l1_bytes * own.l1_bytes, squares.l2_bytes + own.l2_bytes * own.l2_bytes};
    }
    const Distance typical{squares.l1_bytes / std::max(1.0, sum.l1_bytes),
                           squares.l2_bytes / std::max(1.0, sum.l2_bytes)};
    for (std::size_t stream = 0; stream < whole.covered.size(); ++stream) {
      const auto first =
          std::find_if(parts.begin(), parts.end(), [&](const Scope& part) { return part.covered[stream].sectors > 0; });
      if (first == parts.end()) continue;
      Coverage asked;
      for (auto later = first + 1; later != parts.end(); ++later) asked.add(later->covered[stream]);
      Coverage added = whole.covered[stream];
      added.add(first->covered[stream], -1);
      reuse({.first_segment = first->end_segment, .end_segment = whole.end_segment}, stream, asked, added, typical);
    }
  }

  void reuse(const Scope& scope, std::size_t stream, const Coverage& asked, const Coverage& distinct,
             Distance distance) {
    if (asked.sectors <= 0) return;
    const double l1_hit_rate = caches_.l1_hit_rate(distance.l1_bytes);
    const double l2_hit_rate = std::max(l1_hit_rate, caches_.l2_hit_rate(distance.l2_bytes));
    for (std::size_t index = scope.first_segment; index < scope.end_segment; ++index) {
      Segment& segment = segments_[index];
      if (segment.stream != static_cast<int>(stream)) continue;
      segment.l1.reuse(std::clamp(1 - distinct.sectors / asked.sectors, 0.0, 1.0), l1_hit_rate);
      segment.l2.reuse(std::clamp(1 - distinct.bursts / asked.bursts, 0.0, 1.0), l2_hit_rate);
    }
  }

  [[nodiscard]] Distance distance(const Scope& scope) const {
    Distance result;
    for (std::size_t stream = 0; stream < scope.covered.size(); ++stream) {
      result.l1_bytes += scope.covered[stream].lines * line_bytes * grid_[stream].l1_competition;
      result.l2_bytes += scope.covered[stream].lines * line_bytes * grid_[stream].l2_competition;
    }
    return result;
  }

  [[nodiscard]] Scope open_scope() const { return {next_piece_, next_piece_, segments_.size(), segments_.size(), {}}; }

  void close(Scope& scope, std::size_t depth) const {
    scope.end_piece = next_piece_;
    scope.end_segment = segments_.size();
    const auto pieces = streams_.pieces().subspan(scope.first_piece, scope.end_piece - scope.first_piece);
    if (!pieces.empty()) scope.covered = streams_.covered(pieces, depth, 1);
  }

  const BlockClass& block_;
  const std::vector<AccessCost>& costs_;
  const Streams& streams_;
  const std::vector<GridReuse>& grid_;
  const Caches& caches_;
  std::size_t next_loop_ = 0;
  std::size_t next_piece_ = 0;
  std::vector<Segment> segments_;
};

}  // namespace

std::vector<Segment> block_reuse(const BlockClass& block, const std::vector<AccessCost>& costs, const Streams& streams,
                                 const std::vector<GridReuse>& grid, const Caches& caches) {
  return ReuseWalk(block, costs, streams, grid, caches).run();
}

}  // namespace roofcast
