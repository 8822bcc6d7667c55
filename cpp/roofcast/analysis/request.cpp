#include "roofcast/analysis/request.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "roofcast/base/format.hpp"

namespace roofcast {
namespace {

constexpr int sector_shift = std::countr_zero(unsigned{sector_bytes});
constexpr int line_shift = std::countr_zero(unsigned{line_bytes});
constexpr int widest_lane_bytes = 32;
constexpr int tag_bank_count = 4;

/// Holds the active lanes' addresses in ascending order.
class SortedLanes {
 public:
  explicit SortedLanes(std::span<const std::int64_t> addresses) {
    bool ascending = true;
    std::int64_t previous = inactive_lane;
    for (const std::int64_t address : addresses) {
      if (address == inactive_lane) continue;
      ascending &= address >= previous;
      addresses_[count_++] = previous = address;
    }
    if (!ascending) std::sort(addresses_.begin(), addresses_.begin() + count_);
  }

  [[nodiscard]] std::span<const std::int64_t> addresses() const { return {addresses_.data(), count_}; }

 private:
  std::array<std::int64_t, warp_size> addresses_;
  std::size_t count_ = 0;
};

/// L1 looks up one line per cycle in each of four tag banks, which a parity hash of the line's number selects. The
/// low seven bits of each mask are fitted on h100-patterns.jsonl, the next five on the block-shape sweep of
/// gpu-benches; the rest only spread large strides.
int tag_bank(std::int64_t line) {
  constexpr std::uint32_t low_bit_mask = 0x5555'5bb5;
  constexpr std::uint32_t high_bit_mask = 0xaaaa'acda;
  const auto bits = static_cast<std::uint32_t>(line);
  return __builtin_parity(bits & low_bit_mask) | __builtin_parity(bits & high_bit_mask) << 1;
}

/// Counts the sectors, lines and tag look-ups of byte ranges that ascend and do not touch.
class RangeCounter {
 public:
  void add(std::int64_t begin, std::int64_t end) {
    const std::int64_t last_sector = (end - 1) >> sector_shift;
    const std::int64_t whole_sectors = (end >> sector_shift) - ((begin + sector_bytes - 1) >> sector_shift);
    const std::int64_t new_sectors = last_sector - std::max(begin >> sector_shift, next_sector_) + 1;
    request_.useful_bytes += static_cast<int>(end - begin);
    request_.sectors += static_cast<int>(new_sectors);
    request_.partial_sectors += static_cast<int>(new_sectors - std::max<std::int64_t>(whole_sectors, 0));
    next_sector_ = last_sector + 1;
    for (next_line_ = std::max(begin >> line_shift, next_line_); next_line_ <= (end - 1) >> line_shift; ++next_line_) {
      ++request_.lines;
      request_.tag_wavefronts = std::max(request_.tag_wavefronts, ++lines_per_tag_bank_[tag_bank(next_line_)]);
    }
  }

  [[nodiscard]] const CacheRequest& request() const { return request_; }

 private:
  CacheRequest request_;
  std::int64_t next_sector_ = inactive_lane;
  std::int64_t next_line_ = inactive_lane;
  std::array<int, tag_bank_count> lines_per_tag_bank_{};
};

bool is_bulk(int width_bytes) {
  return width_bytes > widest_lane_bytes || !std::has_single_bit(static_cast<unsigned>(width_bytes));
}

int active_lanes(std::span<const std::int64_t> addresses) {
  return static_cast<int>(addresses.size() - std::count(addresses.begin(), addresses.end(), inactive_lane));
}

/// The copy engine streams whole rows through all the banks.
int bulk_passes(LaneAddresses addresses, int width_bytes) {
  return static_cast<int>(ceil_div(std::int64_t{active_lanes(addresses)} * width_bytes, line_bytes));
}

/// Counts the most distinct words that lanes served together ask of any one bank. A wide lane takes neighbouring banks,
/// which all conflict alike, so they count as one wide bank.
int bank_passes(std::span<const std::int64_t> addresses, int width_bytes, bool lanes_share_words) {
  const int word_shift = std::countr_zero(static_cast<unsigned>(std::max(width_bytes, bank_bytes)));
  const int bank_mask = (line_bytes >> word_shift) - 1;
  std::array<std::array<std::int64_t, warp_size>, bank_count> words;
  std::array<std::uint8_t, bank_count> counts{};
  std::int64_t highest = inactive_lane;
  int passes = 0;
  for (const std::int64_t address : addresses) {
    if (address == inactive_lane) continue;
    const std::int64_t word = address >> word_shift;
    auto& seen = words[word & bank_mask];
    std::uint8_t& count = counts[word & bank_mask];
    if (lanes_share_words && word <= highest && std::count(seen.begin(), seen.begin() + count, word) > 0) continue;
    highest = std::max(highest, word);
    seen[count++] = word;
    passes = std::max<int>(passes, count);
  }
  return passes;
}

int lanes_per_line(int width_bytes) { return std::min(warp_size, line_bytes / width_bytes); }

bool pairs_agree(LaneAddresses addresses, int partner_distance) {
  for (int lane = 0; lane < warp_size; ++lane) {
    const std::int64_t own = addresses[lane];
    const std::int64_t partner = addresses[lane ^ partner_distance];
    if (own != partner && own != inactive_lane && partner != inactive_lane) return false;
  }
  return true;
}

template <class Passes>
int sum_over_groups(LaneAddresses addresses, int group_lanes, Passes passes) {
  int total = 0;
  for (int first = 0; first < warp_size; first += group_lanes) total += passes(addresses.subspan(first, group_lanes));
  return total;
}

int busiest_address(std::span<const std::int64_t> addresses) {
  int most = 0;
  int run = 0;
  std::int64_t previous = inactive_lane;
  const SortedLanes sorted(addresses);
  for (const std::int64_t address : sorted.addresses()) {
    run = address == previous ? run + 1 : 1;
    most = std::max(most, run);
    previous = address;
  }
  return most;
}

}  // namespace

void check_lane_width(int width_bytes) {
  if (is_bulk(width_bytes) || width_bytes < 1)
    fail("a lane moves 1, 2, 4, 8, 16 or 32 bytes at once, not {}", width_bytes);
}

CacheRequest cache_request(LaneAddresses addresses, int width_bytes, Direction /*direction*/) {
  const SortedLanes sorted(addresses);
  if (sorted.addresses().empty()) return {};
  RangeCounter counter;
  std::int64_t begin = sorted.addresses().front();
  std::int64_t end = begin;
  for (const std::int64_t address : sorted.addresses()) {
    if (address > end) {
      counter.add(begin, end);
      begin = address;
    }
    end = address + width_bytes;
  }
  counter.add(begin, end);

  CacheRequest request = counter.request();
  if (is_bulk(width_bytes)) {
    request.data_wavefronts = bulk_passes(addresses, width_bytes);
  } else {
    const bool banks_differ = request.lines == 1;
    request.data_wavefronts = sum_over_groups(addresses, lanes_per_line(width_bytes), [&](auto group) {
      return banks_differ ? std::min(1, active_lanes(group)) : bank_passes(group, width_bytes, true);
    });
  }
  return request;
}

int shared_group_lanes(LaneAddresses addresses, int width_bytes, Direction direction, bool matrix) {
  const int lanes = lanes_per_line(width_bytes);
  const bool may_merge = lanes < warp_size && direction == Direction::load && !matrix;
  return may_merge && (pairs_agree(addresses, 1) || pairs_agree(addresses, 2)) ? 2 * lanes : lanes;
}

int shared_wavefronts(LaneAddresses addresses, int width_bytes, Direction direction, bool matrix) {
  if (is_bulk(width_bytes)) return bulk_passes(addresses, width_bytes);
  return sum_over_groups(addresses, shared_group_lanes(addresses, width_bytes, direction, matrix),
                         [&](auto group) { return bank_passes(group, width_bytes, direction != Direction::atomic); });
}

int ideal_shared_wavefronts(LaneAddresses addresses, int width_bytes, Direction direction, bool matrix) {
  if (is_bulk(width_bytes)) return bulk_passes(addresses, width_bytes);
  return sum_over_groups(addresses, shared_group_lanes(addresses, width_bytes, direction, matrix), [&](auto group) {
    return direction == Direction::atomic ? busiest_address(group) : std::min(1, active_lanes(group));
  });
}

int distinct_addresses(LaneAddresses addresses) {
  int count = 0;
  std::int64_t previous = inactive_lane;
  const SortedLanes sorted(addresses);
  for (const std::int64_t address : sorted.addresses()) {
    count += address != previous ? 1 : 0;
    previous = address;
  }
  return count;
}

int lanes_on_busiest_address(LaneAddresses addresses) { return busiest_address(addresses); }

}  // namespace roofcast
