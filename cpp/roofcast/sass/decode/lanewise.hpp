#pragma once

#include <bit>
#include <type_traits>
#include <utility>

#include "roofcast/sass/decode/effect.hpp"
#include "roofcast/sass/decode/vectorised.hpp"

// Turns a lambda on one lane's values into loops over a warp that the compiler can vectorise.
namespace roofcast::sass {

/// All lanes share such a parameter, as with a mode or a constant shift.
struct Fixed {
  u32 value;
};

template <class T>
inline constexpr int words_of = sizeof(T) == sizeof(u64) ? 2 : 1;

inline u32* lanes_at(std::uintptr_t address) { return reinterpret_cast<u32*>(address); }  // NOLINT(*-int-to-ptr)

/// Holds one parameter's lanes. Where they lie is read before the loop, which could otherwise not be vectorised.
template <class T>
struct LaneSource {
  template <class WordsOf>
  LaneSource(const WordsOf& words, int first) : low(words(first)), high(words(first + words_of<T> - 1)) {}

  T operator[](int lane) const {
    if constexpr (words_of<T> == 2) {
      return std::bit_cast<T>(low[lane] | u64{high[lane]} << 32);
    } else {
      return std::bit_cast<T>(low[lane]);
    }
  }

  const u32* low;
  const u32* high;
};

template <>
struct LaneSource<Fixed> {
  template <class WordsOf>
  LaneSource(const WordsOf& words, int first) : value(*words(first)) {}
  Fixed operator[](int /*lane*/) const { return {value}; }
  u32 value;
};

template <class Function, class Call = decltype(&Function::operator())>
struct Lanewise;

template <class Function, class Result, class... Parameters>
struct Lanewise<Function, Result (Function::*)(Parameters...) const> {
  using Slots = std::conditional_t<words_of<Result> == 2, Pair, Slot>;
  static constexpr int input_count = (words_of<Parameters> + ...);

  static void for_one(const u32* const* in, u32 /*active*/, u32* low, u32* high) {
    const u32 all = ~0U;
    run<1>([in](int input) { return in[input]; }, &all, low, high);
  }

  static WarpFunction for_warp() { return Vectorised<run_warp>::widest(); }
  static WarpFunction for_warp_unvectorised() { return run_warp; }

 private:
  static void run_warp(const LanePlaces& at, std::uintptr_t base) {
    run<warp_size>([&](int input) { return lanes_at(base + at.in[input]); }, lanes_at(base + at.written),
                   lanes_at(base + at.low), lanes_at(base + at.high));
  }

  template <int Lanes, class WordsOf>
  static void run(const WordsOf& words, const u32* written, u32* low, u32* high) {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      loop<Lanes>(written, low, high,
                  LaneSource<Parameters>(words, std::integral_constant<int, first_input(Index)>::value)...);
    }(std::index_sequence_for<Parameters...>{});
  }

  template <int Lanes>
  static void loop(const u32* written, u32* low, u32* high, LaneSource<Parameters>... sources) {
    ROOFCAST_INDEPENDENT_LANES
    for (int lane = 0; lane < Lanes; ++lane) {
      const auto bits =
          std::bit_cast<std::conditional_t<words_of<Result> == 2, u64, u32>>(Function{}(sources[lane]...));
      low[lane] ^= (low[lane] ^ static_cast<u32>(bits)) & written[lane];
      if constexpr (words_of<Result> == 2) high[lane] ^= (high[lane] ^ static_cast<u32>(bits >> 32)) & written[lane];
    }
  }

  static constexpr int first_input(std::size_t parameter) {
    constexpr std::array words{words_of<Parameters>...};
    int input = 0;
    for (std::size_t i = 0; i < parameter; ++i) input += words.at(i);
    return input;
  }
};

}  // namespace roofcast::sass
