// Keys, file names and checksums all use XXH3, which gives the same value on every platform and in every run.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

namespace roofcast {

/// To hash several things, pass the hash of the earlier ones as the seed.
inline std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

/// Hashes an array's bytes, so its elements must have no padding.
template <class Element, std::size_t Extent>
  requires std::has_unique_object_representations_v<Element>
std::uint64_t hash_array(std::span<Element, Extent> elements, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(elements.data(), elements.size_bytes(), seed);
}

template <class... Integers>
  requires((std::is_integral_v<Integers> || std::is_enum_v<Integers>) && ...)
std::uint64_t hash_integers(Integers... integers) {
  const std::array<std::uint64_t, sizeof...(Integers)> words{static_cast<std::uint64_t>(integers)...};
  return hash_array(std::span(words));
}

}  // namespace roofcast
