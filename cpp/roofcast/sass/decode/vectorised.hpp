#pragma once

#include <array>
#include <cstdint>

#include "roofcast/base/geometry.hpp"

namespace roofcast::sass {

/// A table vectorises where a shift by the lane does not.
inline constexpr auto lane_bits = [] {
  std::array<std::uint32_t, warp_size> bits{};
  for (int lane = 0; lane < warp_size; ++lane) bits[lane] = 1U << lane;
  return bits;
}();

/// Returns a bit for each lane that holds a value.
inline std::uint32_t lanes_equal_to(const std::uint32_t* words, std::uint32_t value) {
  std::uint32_t lanes = 0;
  for (int lane = 0; lane < warp_size; ++lane) lanes |= (0 - std::uint32_t{words[lane] == value}) & lane_bits[lane];
  return lanes;
}

/// Compiles a function, with all that it calls, for each width of vector unit. The choice is made at run time, so that
/// one build is fast on new processors and runs on old ones.
template <auto Function>
struct Vectorised;

template <class Result, class... Parameters, Result (*Function)(Parameters...)>
struct Vectorised<Function> {
  static auto widest() -> Result (*)(Parameters...) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw"))
      return with_avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return with_avx2;
#endif
    return Function;
  }

 private:
#ifdef __x86_64__
  [[gnu::flatten, gnu::target("avx512f,avx512vl,avx512dq,avx512bw,fma,bmi,bmi2,lzcnt")]] static Result with_avx512(
      Parameters... arguments) {
    return Function(arguments...);
  }
  [[gnu::flatten, gnu::target("avx2,fma,bmi,bmi2,lzcnt")]] static Result with_avx2(Parameters... arguments) {
    return Function(arguments...);
  }
#endif
};

}  // namespace roofcast::sass

/// Tells the compiler that the lanes of the next loop are independent, though a result may replace its own input.
#ifdef __clang__
#define ROOFCAST_INDEPENDENT_LANES _Pragma("clang loop vectorize(assume_safety)")
#else
#define ROOFCAST_INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif
