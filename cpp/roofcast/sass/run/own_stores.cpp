#include "roofcast/sass/run/own_stores.hpp"

#include <algorithm>
#include <cassert>
#include <numeric>
#include <span>

#include "roofcast/sass/run/hashing.hpp"

namespace roofcast::sass {
namespace {

// These bound the memory of a walk. Places beyond them read as those of skipped iterations do.
constexpr std::size_t max_stored_words = 1 << 18;
constexpr std::size_t max_listed_places = 1 << 16;
constexpr std::size_t max_unlisted_stores = 1 << 10;

u64 key_of(int buffer, i64 offset_bytes) { return (buffer_address(buffer) + offset_bytes) >> 2; }

}  // namespace

void OwnStores::clear() {
  if (!cells_.empty()) cells_.clear();
  buffers_.clear();
  footprints_.clear();
}

std::optional<OwnStores::Cell> OwnStores::read_cell(int buffer, i64 offset_bytes) const {
  const auto found = cells_.find(key_of(buffer, offset_bytes));
  if (found == cells_.end()) return std::nullopt;
  Cell cell = found->second;
  cell.word >>= 8 * (offset_bytes & 3);
  cell.written >>= 8 * (offset_bytes & 3);
  return cell;
}

std::optional<OwnStores::Cell> OwnStores::read(int buffer, i64 offset_bytes) const {
  if (auto cell = read_cell(buffer, offset_bytes)) return cell;
  for (const Footprint& each : footprints_) {
    if (each.buffer != buffer || !each.has_values || !each.has_gaps) continue;
    if (const auto source = each.source_of(offset_bytes)) return read_cell(buffer, *source);
  }
  return std::nullopt;
}

bool OwnStores::write(int buffer, i64 offset_bytes, const Cell& bytes) {
  const u64 key = key_of(buffer, offset_bytes);
  if (cells_.size() >= max_stored_words && !cells_.contains(key)) {
    note_skip(-1);
    return true;
  }
  buffers_.insert(buffer);
  Cell& cell = cells_[key];
  const auto shift = static_cast<int>(8 * (offset_bytes & 3));
  const u32 bits = bytes.written << shift;
  const Cell merged{(cell.word & ~bits) | (bytes.word << shift & bits), cell.written | bits,
                    bytes.taint | ((cell.written & ~bits) != 0 ? cell.taint : 0), bytes.moves, bytes.thread};
  const bool changed = merged.word != cell.word || merged.written != cell.written;
  cell = merged;
  assert(cells_.size() <= max_stored_words);
  return changed;
}

void OwnStores::note_places(const TracedAccess& access, const Patterns& patterns, i64 basic_block_run,
                            bool has_values) {
  const Patterns::Entry& pattern = patterns[access.first.pattern];
  const Extent extent{access.first.base_bytes + pattern.lowest,
                      access.first.base_bytes + pattern.highest + access.width_bytes};
  auto footprint = std::ranges::find_if(
      footprints_, [&](const Footprint& each) { return each.form == access.form && each.buffer == access.buffer; });
  if (footprint == footprints_.end()) {
    footprint = footprints_.insert(
        footprint, Footprint{access.form, access.buffer, access.width_bytes, has_values, &patterns, extent});
  }
  footprint->hull = {std::min(footprint->hull.begin, extent.begin), std::max(footprint->hull.end, extent.end)};
  footprint->basic_block_run = basic_block_run;
  if (footprint->unlisted.size() < max_unlisted_stores && footprint->words.size() < max_listed_places) {
    footprint->unlisted.push_back(access.first);
  } else {
    footprint->has_gaps |= !has_values;
  }
}

void OwnStores::note_skip(i64 since_basic_block_run) {
  for (Footprint& each : footprints_) each.has_gaps |= each.basic_block_run > since_basic_block_run;
}

bool OwnStores::lacks_values(int buffer) const {
  return std::ranges::any_of(footprints_,
                             [&](const Footprint& each) { return each.buffer == buffer && !each.has_values; });
}

void OwnStores::require_value(int buffer, i64 offset_bytes, int reading_form) const {
  const auto is_dropped = [&](const Footprint& each) { return each.buffer == buffer && !each.has_values; };
  if (std::ranges::none_of(footprints_, [&](const Footprint& each) {
        return is_dropped(each) && each.source_of(offset_bytes, each.form != reading_form);
      }))
    return;
  // The buffer's other stores are likely to be read next, and each would cost another start.
  DroppedStores dropped;
  for (const Footprint& each : footprints_) {
    if (is_dropped(each)) dropped.forms.insert(each.form);
  }
  throw dropped;
}

void OwnStores::Footprint::list(bool with_latest) const {
  const std::size_t count = unlisted.size() - (with_latest || unlisted.empty() ? 0 : 1);
  for (const Placement& placement : std::span(unlisted).first(count)) {
    for (const i64 lane_bytes : (*patterns)[placement.pattern].offsets) {
      if (lane_bytes == inactive_lane) continue;
      const i64 offset_bytes = placement.base_bytes + lane_bytes;
      if (!offsets_bytes.empty()) period_bytes = std::gcd(period_bytes, offset_bytes - offsets_bytes[0]);
      if (!words.insert(offset_bytes >> 2).second) continue;
      offsets_bytes.push_back(offset_bytes);
      for (int byte = 4; byte < width_bytes; byte += 4) words.insert((offset_bytes + byte) >> 2);
    }
  }
  unlisted.erase(unlisted.begin(), unlisted.begin() + static_cast<std::ptrdiff_t>(count));
}

std::optional<i64> OwnStores::Footprint::source_of(i64 offset_bytes, bool with_latest) const {
  if (offset_bytes + 4 <= hull.begin || offset_bytes >= hull.end) return std::nullopt;
  list(with_latest);
  if (!has_values && words.contains(offset_bytes >> 2)) return offset_bytes;
  if (!has_gaps || period_bytes == 0) return std::nullopt;
  const i64 within_bytes = ((offset_bytes - offsets_bytes[0]) % period_bytes + period_bytes) % period_bytes;
  if (within_bytes >= width_bytes) return std::nullopt;
  return offsets_bytes[mixed(offset_bytes - within_bytes, 0) % offsets_bytes.size()] + within_bytes;
}

}  // namespace roofcast::sass
