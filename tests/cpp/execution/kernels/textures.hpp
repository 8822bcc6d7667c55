#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

// The textures that textures.cu reads, for the card and the executor alike. The numbers are those of CUDA's enums.
struct TestTexture {
  enum Shape : std::uint8_t { linear, row, plane, volume, layers } shape;
  enum Kind : std::uint8_t { signed_kind, unsigned_kind, float_kind } kind;
  int channels;
  int channel_bytes;
  enum Mode : std::uint8_t { wrap, clamp, mirror, border } mode = clamp;
  bool filtered = false;
  bool normalised_coordinates = false;
  bool normalised_reads = false;

  static constexpr int width = 13;
  [[nodiscard]] int height() const { return shape >= plane ? 7 : 1; }
  [[nodiscard]] int depth() const { return shape >= volume ? 5 : 1; }

  /// Floats are small whole numbers.
  [[nodiscard]] std::vector<char> contents() const {
    std::vector<char> bytes;
    std::uint32_t state = 1;
    for (int i = 0; i < width * height() * depth() * channels; ++i) {
      state = state * 1664525 + 1013904223;
      const auto whole = static_cast<float>(state >> 26);
      std::uint32_t word = state >> 8;
      if (kind == float_kind) std::memcpy(&word, &whole, sizeof word);
      if (kind == float_kind && channel_bytes == 2) word = 0x3c00 + (state >> 26 << 6);
      for (int byte = 0; byte < channel_bytes; ++byte) bytes.push_back(static_cast<char>(word >> 8 * byte));
    }
    return bytes;
  }
};

using T = TestTexture;
inline constexpr TestTexture test_textures[] = {// NOLINT(*-avoid-c-arrays)
                                                {T::linear, T::float_kind, 4, 4},
                                                {T::linear, T::signed_kind, 2, 1},
                                                {T::row, T::float_kind, 1, 4, T::clamp, true},
                                                {T::row, T::float_kind, 1, 2, T::mirror, false, true},
                                                {T::plane, T::float_kind, 1, 4},
                                                {T::plane, T::float_kind, 2, 4, T::wrap, true, true},
                                                {T::plane, T::unsigned_kind, 4, 1, T::border, false, false, true},
                                                {T::plane, T::signed_kind, 1, 2, T::wrap, false, false, true},
                                                {T::plane, T::unsigned_kind, 1, 1, T::clamp, true, false, true},
                                                {T::volume, T::float_kind, 1, 4, T::border, true},
                                                {T::volume, T::unsigned_kind, 4, 2, T::wrap, false, true},
                                                {T::layers, T::float_kind, 4, 4},
                                                {T::plane, T::float_kind, 1, 4, T::clamp, true},
                                                // The last two are surfaces.
                                                {T::plane, T::unsigned_kind, 1, 4},
                                                {T::volume, T::unsigned_kind, 2, 4}};
inline constexpr int test_texture_count = 15;
inline constexpr int first_test_surface = 13;

struct TestHandles {
  unsigned long long of[test_texture_count];  // NOLINT(*-avoid-c-arrays)
};
