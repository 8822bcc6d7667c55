#pragma once

#include <array>
#include <cstdint>

namespace roofcast::execution {

/// Says what a texture or surface object shows, and how it is read. The enums have the numbers of CUDA's.
struct Texture {
  enum class Kind : std::uint8_t { signed_integer, unsigned_integer, real };
  enum class Edge : std::uint8_t { wrap, clamp, mirror, border };

  std::uint64_t address = 0;
  std::array<std::int64_t, 3> extents{1, 1, 1};  ///< These count texels. Layers lie along the last axis.
  std::int64_t pitch_bytes = 0;                  ///< Rows lie this far apart, also across slices.
  int channels = 1;
  int channel_bytes = 4;
  Kind kind = Kind::real;
  std::array<Edge, 3> edges{Edge::clamp, Edge::clamp, Edge::clamp};
  bool filtered = false;
  bool normalised_coordinates = false;
  bool normalised_reads = false;  ///< Integers become floats from 0 or -1 to 1.
  std::array<std::uint32_t, 4> border{};

  auto operator<=>(const Texture&) const = default;
};

}  // namespace roofcast::execution
