#include "roofcast/sass/run/trace.hpp"

#include "roofcast/sass/run/hashing.hpp"

namespace roofcast::sass {

double Trace::size(const DecodedKernel& kernel, Position from, Position to) const {
  double total = 0;
  for (std::size_t i = from.event; i < to.event; ++i) {
    if (events[i].kind == Event::Kind::sleep_note) total += events[i].times * events[i].amount;
    if (events[i].kind != Event::Kind::basic_block) continue;
    const BasicBlock& basic_block = kernel.basic_blocks[events[i].index];
    total += events[i].times * std::popcount(events[i].warps) * (basic_block.end - basic_block.begin);
  }
  for (std::size_t i = from.access; i < to.access; ++i) {
    if (accesses[i].cached()) total += accesses[i].times * accesses[i].threads * accesses[i].width_bytes / sector_bytes;
  }
  return total;
}

double Trace::access_count(const Patterns& patterns, Position from, Position to) const {
  double total = 0;
  for (std::size_t i = from.access; i < to.access; ++i)
    total += accesses[i].times * std::popcount(patterns[accesses[i].first.pattern].warps);
  return total;
}

double Trace::measure(const DecodedKernel& kernel, const Patterns& patterns, Position from, Position to) const {
  return size(kernel, from, to) + issue_slots_per_request * access_count(patterns, from, to);
}

u64 Trace::shape(const Patterns& patterns, Position from, Position to) const {
  u64 hash = 0;
  for (std::size_t i = from.event; i < to.event; ++i) {
    hash =
        mixed(hash + static_cast<u64>(events[i].kind), u64{events[i].warps} << 32 | static_cast<u32>(events[i].index));
  }
  for (std::size_t i = from.access; i < to.access; ++i) {
    const TracedAccess& access = accesses[i];
    hash = mixed(hash + static_cast<u64>(access.space),
                 u64{patterns[access.first.pattern].warps} << 32 | static_cast<u32>(access.buffer));
  }
  return hash;
}

}  // namespace roofcast::sass
