#include "roofcast/job/values/snapshots.hpp"

#include "roofcast/base/hash.hpp"

namespace roofcast::values {
namespace {

/// A kernel often changes a small part of an array, so what kernels wrote is kept in parts of this size.
constexpr std::int64_t chunk_bytes = 256 << 10;
constexpr std::int64_t max_kept_bytes = std::int64_t{1} << 30;
/// Such data is kept even beyond that.
constexpr std::int64_t small_bytes = 4 << 10;

}  // namespace

std::shared_ptr<const HostData> Snapshots::kept(const std::shared_ptr<Buffer>& buffer, std::int64_t offset_bytes,
                                                std::int64_t bytes) {
  std::shared_ptr<const HostData>& in_place = by_place_[hash_integers(buffer->version, offset_bytes, bytes)];
  if (in_place) return in_place;
  const std::string_view contents(reinterpret_cast<const char*>(buffer->data + offset_bytes), bytes);
  std::shared_ptr<const HostData>& alike = by_contents_[hash_bytes(contents)];
  if (alike) return in_place = alike;
  if (bytes > small_bytes && kept_bytes_ + bytes > max_kept_bytes) {
    dropped_bytes_ += bytes;
    return nullptr;
  }
  kept_bytes_ += bytes;
  // While a snapshot holds a buffer, no step writes into it.
  const bool shares = buffer->from_host && 2 * bytes > buffer->bytes;
  return in_place = alike = shares ? std::make_shared<HostData>(contents, buffer) : HostData::of(std::string(contents));
}

std::vector<KnownBytes> Snapshots::keep(const Pieces& pieces, std::uint64_t start) {
  std::vector<KnownBytes> known;
  for (const Piece& piece : pieces) {
    const auto offset = static_cast<std::int64_t>(piece.range.address - start),
               in_source = static_cast<std::int64_t>(piece.range.address - piece.shift);
    if (piece.buffer() == nullptr) {
      known.push_back({offset, piece.range.bytes, nullptr,
                       std::rotr(std::get<std::uint32_t>(piece.source), static_cast<int>(in_source % 4 * 8))});
      continue;
    }
    const std::int64_t most_bytes = (*piece.buffer())->from_host ? piece.range.bytes : chunk_bytes;
    for (std::int64_t done = 0; done < piece.range.bytes; done += most_bytes) {
      const std::int64_t bytes = std::min(most_bytes, piece.range.bytes - done);
      if (auto data = kept(*piece.buffer(), in_source + done, bytes))
        known.push_back({offset + done, bytes, std::move(data)});
    }
  }
  return known;
}

}  // namespace roofcast::values
