#include "roofcast/sass/run/block_memory.hpp"

#include <bit>

#include "roofcast/sass/run/hashing.hpp"

namespace roofcast::sass {
namespace {

constexpr std::size_t max_cells = 1 << 18;  // This exceeds any shared memory. Larger local frames wrap around.

u32 byte_mask(int bytes) { return ~u32{0} >> (32 - 8 * bytes); }

}  // namespace

std::size_t BlockMemory::index_of(int owner, i64 offset_bytes) const {
  return (static_cast<std::size_t>(offset_bytes >> 2) * owners_ + owner) % max_cells;
}

void BlockMemory::clear() {
  for (const std::size_t index : written_) cells_[index] = {};
  written_.clear();
}

u32 BlockMemory::read(int owner, i64 offset_bytes, int bytes, Taint& from) const {
  if (written_.empty()) return 0;
  std::size_t index = index_of(owner, offset_bytes);
  if (index >= cells_.size() || !cells_[index].written)
    index = written_[(mixed(index, 0) >> 32) * written_.size() >> 32];
  from |= cells_[index].taint;
  return cells_[index].word >> 8 * (offset_bytes & 3) & byte_mask(bytes);
}

bool BlockMemory::write(int owner, i64 offset_bytes, int bytes, u32 word, Taint from) {
  const std::size_t index = index_of(owner, offset_bytes);
  if (index >= cells_.size()) cells_.resize(std::bit_ceil(index + 1));
  Cell& cell = cells_[index];
  if (!cell.written) written_.push_back(index);
  const auto shift = static_cast<int>(8 * (offset_bytes & 3));
  const u32 merged = (cell.word & ~(byte_mask(bytes) << shift)) | (word & byte_mask(bytes)) << shift;
  const bool changed = !cell.written || merged != cell.word;
  cell = {merged, true, from};
  return changed;
}

}  // namespace roofcast::sass
