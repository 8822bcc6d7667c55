#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <sstream>
#include <string>
#include <vector>

// Small launches of reference.cu, for the card and the executor alike. Among the arguments, `out` takes 4,096 floats,
// `tex` is a texture, the names of types are seeded arrays, and a number with a point is a float.
struct ReferenceLaunch {
  int line;
  const char* kernel;
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  const char* arguments;
  bool exact = true;  ///< else it takes estimates such as rsqrtf, or sums in any order

  [[nodiscard]] std::vector<std::string> words() const {
    std::vector<std::string> found;
    std::istringstream text(arguments);
    for (std::string word; text >> word;) found.push_back(word);
    return found;
  }
};

inline constexpr int reference_shared_bytes = 1024;
inline constexpr int reference_texture = 4;

inline std::uint32_t scalar_bits(const std::string& word) {
  std::uint32_t bits = std::stoi(word);
  const float real = std::stof(word);
  if (word.find('.') != std::string::npos) std::memcpy(&bits, &real, sizeof bits);
  return bits;
}

/// Reals lie between 0.5 and 2, and indices below 4,096.
inline std::vector<std::uint32_t> seeded_array(const std::string& type, std::uint32_t state) {
  std::vector<std::uint32_t> words(1 << 14);
  for (std::uint32_t& word : words) {
    state = state * 1664525 + 1013904223;
    word = type == "f32"   ? 0x3f000000 + (state >> 8)
           : type == "f64" ? 0x3fe00000 + (state >> 11)
           : type == "f16" ? 0x38003800 + (state >> 5 & 0x07800780)
                           : state >> 20;
  }
  return words;
}

#define CASE(...) {__LINE__, __VA_ARGS__},
inline const std::vector<ReferenceLaunch> reference_launches{
    // clang-format off
    CASE("arithmetic", {16, 1, 1}, {256, 1, 1}, "f32 out 37 0.7")
    CASE("banks", {4, 1, 1}, {256, 1, 1}, "out 3 50")
    CASE("filter_global", {4, 1, 1}, {256, 1, 1}, "f32 f32 out")
    CASE("gather", {16, 1, 1}, {256, 1, 1}, "f32 i32 out")
    CASE("local_array", {4, 1, 1}, {256, 1, 1}, "f32 out 41 3")
    CASE("matmul_uncoalesced", {4, 4, 1}, {16, 16, 1}, "f32 f32 out 64")
    CASE("matmul_naive", {4, 4, 1}, {16, 16, 1}, "f32 f32 out 64")
    CASE("matmul_tiled", {4, 4, 1}, {16, 16, 1}, "f32 f32 out 64")
    CASE("matmul_register", {2, 2, 1}, {256, 1, 1}, "f32 f32 out 64")
    CASE("matmul_tensor", {2, 2, 1}, {128, 1, 1}, "f16 f16 out 64")
    CASE("reduce_divergent", {32, 1, 1}, {128, 1, 1}, "f32 out 4096")
    CASE("reduce_conflicting", {32, 1, 1}, {128, 1, 1}, "f32 out 4096")
    CASE("reduce_sequential", {16, 1, 1}, {256, 1, 1}, "f32 out 4096")
    CASE("reduce_shuffle", {3, 1, 1}, {256, 1, 1}, "f32 out 10000", false)
    CASE("rotate_global", {2, 8, 1}, {32, 8, 1}, "f32 out 64 0.8 0.6 3")
    CASE("rotate_texture", {1, 2, 1}, {16, 8, 1}, "tex out 16 0.8 0.6 3")
    CASE("softmax", {10, 1, 1}, {128, 1, 1}, "f32 out 400", false)
    CASE("stencil_2d", {2, 8, 1}, {32, 8, 1}, "f32 out 61")
    CASE("stencil_3d", {1, 3, 6}, {16, 4, 2}, "f64 out 12")
    CASE("stream", {2, 1, 1}, {64, 1, 1}, "f32 out 1024")
    CASE("strided", {4, 1, 1}, {256, 1, 1}, "f32 out 5 3 1")
    CASE("transpose_naive", {2, 2, 1}, {32, 8, 1}, "f32 out 64")
    CASE("transpose_tiled", {2, 2, 1}, {32, 8, 1}, "f32 out 64")
    CASE("uneven_causal", {2, 4, 1}, {128, 1, 1}, "f32 out 256")
    CASE("uneven_call", {4, 1, 1}, {256, 1, 1}, "f32 out 3 9", false)
    // clang-format on
};
#undef CASE
