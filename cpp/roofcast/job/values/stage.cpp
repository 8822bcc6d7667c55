#include "roofcast/job/values/stage.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "roofcast/base/hash.hpp"

namespace roofcast::values {
namespace {

constexpr std::int64_t max_assembled_bytes = 512 << 20;
constexpr std::size_t max_assemblies = 256;
/// Copying so little costs less than finding out that it was needed.
constexpr std::int64_t always_filled_bytes = 16 << 10;

std::int64_t bytes_in(const Pieces& pieces) {
  std::int64_t bytes = 0;
  for (const Piece& piece : pieces) bytes += piece.range.bytes;
  return bytes;
}

bool is_zero(const Piece& piece) { return piece.source.index() == 0 && std::get<0>(piece.source) == 0; }

std::shared_ptr<Buffer> assembled(const MemoryRange& array, const Pieces& pieces, std::int64_t written_bytes) {
  auto buffer = std::make_shared<Buffer>(array.bytes, std::max(bytes_in(pieces), written_bytes));
  for (const Piece& piece : pieces) {
    if (!is_zero(piece)) write_out(piece, buffer->data + (piece.range.address - array.address));
  }
  return buffer;
}

/// Tells whether the piece's buffer has a place for every byte of the array.
bool could_hold(const Piece& piece, const MemoryRange& array) {
  const auto offset = static_cast<std::int64_t>(array.address - piece.shift);
  return piece.buffer() != nullptr && offset >= 0 && offset + array.bytes <= (*piece.buffer())->bytes;
}

std::vector<MemoryRange> parts_around(const std::vector<MemoryRange>& holes, const MemoryRange& array) {
  constexpr std::uint64_t widest_access_bytes = 32;  // No access may lie across a cut.
  std::vector<std::uint64_t> cuts{array.address};
  for (const MemoryRange& hole : holes) {
    const std::uint64_t begin = hole.address & -widest_access_bytes,
                        end = (hole.end() + widest_access_bytes - 1) & -widest_access_bytes;
    if (begin > cuts.back())
      cuts.push_back(begin);
    else if (cuts.size() > 1)
      cuts.pop_back();
    cuts.push_back(std::min(end, array.end()));
  }
  if (cuts.back() < array.end()) cuts.push_back(array.end());
  std::vector<MemoryRange> parts;
  for (std::size_t i = 1; i < cuts.size(); ++i)
    parts.push_back({cuts[i - 1], static_cast<std::int64_t>(cuts[i] - cuts[i - 1])});
  return parts;
}

}  // namespace

std::shared_ptr<Buffer> Assemblies::of(const MemoryRange& array, const Pieces& pieces) {
  const std::uint64_t identity = hash_integers(identity_of(pieces, array.address), array.bytes);
  if (const auto found = std::ranges::find(entries_, identity, &Entry::identity); found != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, found);
    return found->buffer;
  }
  const std::int64_t bytes = bytes_in(pieces);
  for (used_bytes_ += bytes;
       !entries_.empty() && (used_bytes_ > max_assembled_bytes || entries_.size() >= max_assemblies);
       entries_.pop_back())
    used_bytes_ -= entries_.back().used_bytes;
  entries_.push_front({identity, assembled(array, pieces, 0), bytes});
  return entries_.front().buffer;
}

Stage::Stage(Step& step, const Attempt& attempt, Assemblies& assemblies, bool last_run)
    : step_(step), attempt_(attempt) {
  const Work& work = *step.work;
  std::map<std::size_t, std::int64_t> written_bytes;  // The key is the array.
  for (std::size_t use = 0; use < work.uses.size(); ++use) {
    const Use& used = work.uses[use];
    if (attempt.uses[use]) written_bytes[used.array] += used.writes ? std::max<std::int64_t>(used.sampled.bytes, 1) : 0;
  }
  for (const auto& [index, bytes] : written_bytes) find_holes(arrays_.emplace_back(Array{index, bytes > 0}));
  const bool may_repeat = has_holes();

  std::size_t segments = 0;
  for (Array& array : arrays_) {
    const MemoryRange& range = work.arrays[array.index];
    array.parts = parts_around(array.holes, range);
    array.first_segment = std::exchange(segments, segments + array.parts.size());
    const Pieces& filled = array.filled;
    if (array.written) {
      if (!last_run || may_repeat || !take_over_buffer(array))
        array.buffer = assembled(range, filled, written_bytes[array.index]);
      if (!array.holes.empty()) array.marks = std::make_unique<Buffer>(range.bytes, written_bytes[array.index]);
      continue;
    }
    // A buffer can be read where it lies if all that it would add falls into holes.
    std::int64_t covered_bytes = bytes_in(filled);
    for (const MemoryRange& hole : array.holes) covered_bytes += hole.bytes;
    const auto is_like_first = [&](const Piece& piece) {
      return piece.source == filled[0].source && piece.shift == filled[0].shift;
    };
    if (covered_bytes == range.bytes && !filled.empty() && could_hold(filled[0], range) &&
        std::ranges::all_of(filled, is_like_first)) {
      array.buffer = *filled[0].buffer();
      array.offset_bytes = static_cast<std::int64_t>(range.address - filled[0].shift);
    } else {
      array.buffer = assemblies.of(range, filled);
    }
  }
}

bool Stage::has_holes() const {
  return std::ranges::any_of(arrays_, [](const Array& array) { return !array.holes.empty(); });
}

void Stage::find_holes(Array& array) const {
  const Work& work = *step_.work;
  const Pieces& found = step_.found[array.index];
  Pieces unfilled = found;
  for (std::size_t use = 0; use < work.uses.size(); ++use) {
    if (attempt_.uses[use] && work.uses[use].array == array.index)
      replace_range(unfilled, required_range(step_, use), {});
  }
  array.filled = found;
  for (const Piece& piece : unfilled) {
    if (piece.output() == nullptr && (piece.range.bytes <= always_filled_bytes || is_zero(piece))) continue;
    array.holes.push_back(piece.range);
    replace_range(array.filled, piece.range, {});
  }
}

bool Stage::take_over_buffer(Array& array) {
  const MemoryRange& range = step_.work->arrays[array.index];
  const auto largest = std::ranges::max_element(array.filled, {}, [](const Piece& piece) { return piece.range.bytes; });
  if (largest == array.filled.end() || !could_hold(*largest, range) || bytes_in(array.filled) != range.bytes)
    return false;
  const auto stays = [&](const Piece& piece) {
    return piece.source == largest->source && piece.shift == largest->shift;
  };
  const std::ptrdiff_t own_holders =
      std::ranges::count_if(array.filled, stays) + std::ranges::count_if(step_.found[array.index], stays);
  if (largest->buffer()->use_count() != own_holders) return false;

  array.buffer = *largest->buffer();
  array.offset_bytes = static_cast<std::int64_t>(range.address - largest->shift);
  array.buffer->renew();
  for (const Piece& piece : array.filled) {
    if (!stays(piece)) write_out(piece, array.buffer->data + (piece.range.address - largest->shift));
  }
  return true;
}

std::vector<execution::Segment> Stage::segments() const {
  std::vector<execution::Segment> segments;
  for (const Array& array : arrays_) {
    for (const MemoryRange& part : array.parts) {
      const std::uint64_t offset = part.address - array.parts.front().address;
      segments.push_back({part.address, part.bytes, array.buffer->data + array.offset_bytes + offset, array.written,
                          array.marks ? array.marks->data + offset : nullptr});
    }
  }
  return segments;
}

std::vector<MemoryRange> Stage::ranges_of(const Array& array, const std::vector<execution::Touched>& touched) {
  std::vector<MemoryRange> ranges;
  for (std::size_t part = 0; part < array.parts.size(); ++part) {
    const execution::Touched& some = touched[array.first_segment + part];
    if (!some.empty()) ranges.push_back({array.parts[part].address + some.begin, some.end - some.begin});
  }
  return ranges;
}

bool Stage::met_holes(const execution::Outcome& outcome, Step& repeated) const {
  const Work& work = *step_.work;
  bool met = false;
  const auto need_more = [&](const MemoryRange& place, bool writes) {
    for (std::size_t use = 0; use < work.uses.size(); ++use) {
      const MemoryRange wanted = overlap_of(work.uses[use].possible, place);
      if (!attempt_.uses[use] || work.uses[use].writes != writes || wanted.bytes == 0) continue;
      widen_required_range(repeated, use, wanted);
      met = true;
    }
  };
  for (const Array& array : arrays_) {
    if (array.holes.empty()) continue;
    for (const MemoryRange& read : ranges_of(array, outcome.read)) {
      for (const MemoryRange& hole : array.holes) need_more(overlap_of(hole, read), false);
    }
    for (const MemoryRange& written : ranges_of(array, outcome.written)) {
      for (const MemoryRange& hole : array.holes) {
        const MemoryRange common = overlap_of(hole, written);
        if (common.bytes > 0 &&
            std::memchr(array.marks->data + (common.address - array.parts.front().address), 0, common.bytes) != nullptr)
          need_more(common, true);
      }
    }
  }
  repeated.repeats += met ? 1 : 0;
  return met;
}

Trust Stage::trust_in(const execution::Outcome& outcome) const {
  Trust trust;
  for (const Array& array : arrays_) {
    for (const MemoryRange& read : ranges_of(array, outcome.read)) {
      for (const Piece& piece : pieces_within(array.filled, read)) trust.lower_to(piece.trust);
    }
  }
  trust.level = std::min(trust.level, Trust::Level::follows_guess);
  return trust;
}

void Stage::keep_results(const execution::Outcome& outcome, const Trust& trust) {
  for (const Array& array : arrays_) {
    if (!array.written) continue;
    const MemoryRange& range = step_.work->arrays[array.index];
    const Piece whole{range, array.buffer, range.address - array.offset_bytes};
    // The whole array goes to the new buffer, so that the next step can take that over in turn.
    Pieces results{whole};
    for (const Piece& piece : array.filled) {
      if (!piece.trust.exact())
        replace_range(results, piece.range, {{piece.range, whole.source, whole.shift, piece.trust}});
    }
    for (const MemoryRange& hole : array.holes)
      replace_range(results, hole, pieces_within(step_.found[array.index], hole));
    for (const MemoryRange& written : ranges_of(array, outcome.written)) {
      // Without marks, old values may be left among the new ones.
      Trust of_written = trust;
      for (const Piece& piece : array.marks ? Pieces() : pieces_within(array.filled, written))
        of_written.lower_to(piece.trust);
      of_written.level = std::min(of_written.level, std::max(trust.level, Trust::Level::follows_guess));
      if (!array.holes.empty() || !of_written.exact() || results.size() > 1)
        replace_range(results, written, {{written, whole.source, whole.shift, of_written}});
    }
    step_.found[array.index] = std::move(results);
  }
}

}  // namespace roofcast::values
