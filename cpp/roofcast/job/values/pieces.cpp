#include "roofcast/job/values/pieces.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cassert>
#include <cstring>

#include "roofcast/base/format.hpp"
#include "roofcast/base/hash.hpp"
#include "roofcast/base/units.hpp"
#include "roofcast/job/values/guesses.hpp"
#include "roofcast/job/values/step.hpp"

namespace roofcast::values {
namespace {

/// From here on a buffer has a mapping of its own, whose untouched pages cost nothing.
constexpr std::int64_t mapped_bytes = 256 << 10;

thread_local std::int64_t bytes_in_buffers = 0;
std::atomic<std::uint64_t> buffer_versions = 0;

void add_overlap(Pieces& pieces, const Piece& piece, const MemoryRange& range) {
  if (const MemoryRange common = overlap_of(piece.range, range); common.bytes > 0)
    pieces.emplace_back(piece).range = common;
}

Piece moved_by(Piece piece, std::uint64_t bytes) {
  piece.range.address += bytes;
  piece.shift += bytes;
  return piece;
}

}  // namespace

Buffer::Buffer(std::int64_t bytes, std::int64_t used_bytes) : bytes(bytes), used_bytes_(used_bytes) {
  void* memory = bytes < mapped_bytes
                     ? std::calloc(bytes, 1)
                     : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == nullptr || memory == MAP_FAILED)
    fail("there is no memory for {} of the program's data; a lower --budget needs less",
         format_bytes(static_cast<double>(bytes)));
#ifdef MADV_HUGEPAGE
  if (bytes >= mapped_bytes && 2 * used_bytes > bytes) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  data = static_cast<std::byte*>(memory);
  bytes_in_buffers += used_bytes;
  renew();
}

Buffer::~Buffer() {
  bytes < mapped_bytes ? std::free(data) : void(munmap(data, bytes));
  bytes_in_buffers -= used_bytes_;
}

std::shared_ptr<Buffer> buffer_with(std::string_view bytes) {
  auto buffer = std::make_shared<Buffer>(std::ssize(bytes), std::ssize(bytes));
  bytes.copy(reinterpret_cast<char*>(buffer->data), bytes.size());
  buffer->from_host = true;
  return buffer;
}

std::int64_t Buffer::held_bytes() { return bytes_in_buffers; }

void Buffer::renew() {
  version = ++buffer_versions;
  from_host = false;
}

MemoryRange overlap_of(const MemoryRange& first, const MemoryRange& second) {
  const std::uint64_t begin = std::max(first.address, second.address), end = std::min(first.end(), second.end());
  return {begin, static_cast<std::int64_t>(std::max(begin, end) - begin)};
}

MemoryRange hull_of(const MemoryRange& first, const MemoryRange& second) {
  if (first.bytes == 0 || second.bytes == 0) return first.bytes == 0 ? second : first;
  const std::uint64_t begin = std::min(first.address, second.address);
  return {begin, static_cast<std::int64_t>(std::max(first.end(), second.end()) - begin)};
}

Pieces pieces_within(const Pieces& pieces, const MemoryRange& range) {
  Pieces found;
  auto piece =
      std::ranges::partition_point(pieces, [&](const Piece& each) { return each.range.end() <= range.address; });
  for (; piece != pieces.end() && piece->range.address < range.end(); ++piece) add_overlap(found, *piece, range);
  return found;
}

bool holds_guess(const Pieces& pieces) {
  return std::ranges::any_of(pieces, [](const Piece& piece) { return !piece.trust.exact(); });
}

void replace_range(Pieces& pieces, const MemoryRange& range, const Pieces& inner) {
  if (range.bytes == 0) return;
  Pieces result = pieces_within(pieces, {0, static_cast<std::int64_t>(range.address)});
  std::ranges::copy(inner, std::back_inserter(result));
  std::ranges::move(pieces_within(pieces, {range.end(), INT64_MAX}), std::back_inserter(result));
  pieces = std::move(result);
}

void resolve(Pieces& pieces) {
  const auto is_known = [](const Piece& piece) { return piece.output() != nullptr && !(*piece.output())->step; };
  if (std::ranges::none_of(pieces, is_known)) return;
  Pieces open(std::make_move_iterator(pieces.rbegin()), std::make_move_iterator(pieces.rend()));
  for (pieces.clear(); !open.empty();) {
    Piece piece = std::move(open.back());
    open.pop_back();
    if (!is_known(piece)) {
      pieces.push_back(std::move(piece));
      continue;
    }
    const Pieces inner =
        pieces_within((*piece.output())->result, {piece.range.address - piece.shift, piece.range.bytes});
    for (auto each = inner.rbegin(); each != inner.rend(); ++each)
      open.emplace_back(moved_by(*each, piece.shift)).trust.lower_to(piece.trust);
  }
}

void write_out(const Piece& piece, std::byte* to) {
  assert(piece.output() == nullptr);
  const std::uint64_t offset = piece.range.address - piece.shift;
  const auto bytes = static_cast<std::size_t>(piece.range.bytes);
  if (const auto* buffer = piece.buffer()) return void(std::memcpy(to, (*buffer)->data + offset, bytes));
  if (const auto* guess = std::get_if<Guess>(&piece.source)) return write_guesses(*guess, offset, {to, bytes});
  const std::uint32_t word = std::rotr(std::get<std::uint32_t>(piece.source), static_cast<int>(offset % 4 * 8));
  std::memcpy(to, &word, std::min(bytes, sizeof word));
  for (std::size_t done = sizeof word; done < bytes; done *= 2)
    std::memcpy(to + done, to, std::min(done, bytes - done));
}

std::uint64_t identity_of(const Pieces& pieces, std::uint64_t start) {
  std::uint64_t identity = 0;
  for (const Piece& piece : pieces) {
    const auto* guess = std::get_if<Guess>(&piece.source);
    const std::uint64_t source =
        piece.buffer() != nullptr ? (*piece.buffer())->version
        : guess != nullptr ? hash_integers(guess->element.has_value(), guess->element.value_or(sass::Element{}),
                                           guess->either_sign, guess->sample ? hash_bytes(*guess->sample) : start)
                           : std::get<std::uint32_t>(piece.source);
    identity = hash_integers(identity, piece.source.index(), source, piece.range.address - start, piece.range.bytes,
                             piece.shift - start, piece.trust.level);
  }
  return identity;
}

void MemoryMap::split_at(std::uint64_t address) {
  const auto next = pieces_.lower_bound(address);
  if (next == pieces_.begin()) return;
  Piece& first = std::prev(next)->second;
  if (first.range.end() <= address) return;
  Piece second = first;
  second.range = {address, static_cast<std::int64_t>(first.range.end() - address)};
  first.range.bytes -= second.range.bytes;
  pieces_.emplace_hint(next, address, std::move(second));
}

void MemoryMap::forget(const MemoryRange& range) {
  if (range.bytes <= 0) return;
  split_at(range.address);
  split_at(range.end());
  pieces_.erase(pieces_.lower_bound(range.address), pieces_.lower_bound(range.end()));
}

void MemoryMap::put(const Piece& piece) {
  forget(piece.range);
  if (piece.range.bytes > 0) pieces_.emplace(piece.range.address, piece);
}

void MemoryMap::copy(const MemoryRange& to, std::uint64_t from) {
  const Pieces copied = within({from, to.bytes});
  forget(to);
  for (const Piece& piece : copied) put(moved_by(piece, to.address - from));
}

Pieces MemoryMap::within(const MemoryRange& range) const {
  Pieces found;
  auto piece = pieces_.upper_bound(range.address);
  if (piece != pieces_.begin()) --piece;
  for (; piece != pieces_.end() && piece->first < range.end(); ++piece) add_overlap(found, piece->second, range);
  resolve(found);
  return found;
}

Pieces MemoryMap::all() {
  Pieces found = within({0, INT64_MAX});
  pieces_.clear();
  for (const Piece& piece : found) pieces_.emplace_hint(pieces_.end(), piece.range.address, piece);
  return found;
}

}  // namespace roofcast::values
