// cuRAND's generators and distributions. The stand-in needs them too, for generators on the host.
//
// XORWOW is from Marsaglia, "Xorshift RNGs" (2003), and Philox from Salmon et al., "Parallel random numbers: as easy as
// 1, 2, 3" (2011). The seeding and the order of results are those of cuRAND's manual and device headers.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <random>
#include <vector>

#include "roofcast/library/computation.hpp"

namespace roofcast::library {
namespace random {

using Words = std::array<std::uint32_t, 4>;

/// Results are dealt from so many streams in turn.
inline constexpr std::uint64_t xorwow_streams = 4096, philox_streams = 65536;

class Xorwow {
 public:
  explicit Xorwow(std::uint64_t seed) {
    const std::uint32_t low = 1099087573U * (static_cast<std::uint32_t>(seed) ^ 0xaad26b49U);
    const std::uint32_t high = 2591861531U * (static_cast<std::uint32_t>(seed >> 32) ^ 0xf7dcefddU);
    state_ = {123456789U + low, 362436069U ^ low, 521288629U + high, 88675123U ^ high, 5783321U + low};
    counter_ = 6615241U + low + high;
  }

  std::uint32_t next() { return (state_ = shifted(state_)).back() + (counter_ += counter_step); }
  void skip_words(std::uint64_t words) { jump(words, 0), counter_ += counter_step * static_cast<std::uint32_t>(words); }
  void skip_streams(std::uint64_t streams) { jump(streams, stream_length_log2); }

 private:
  static constexpr std::uint32_t counter_step = 362437;
  static constexpr int stream_length_log2 = 67, longest_jump_log2 = 80, state_bits = 160;
  using State = std::array<std::uint32_t, 5>;
  using Jump = std::array<State, state_bits>;  ///< A step is linear, so this says what becomes of each bit.

  static State shifted(const State& s) {
    const std::uint32_t t = s[0] ^ s[0] >> 2;
    return {s[1], s[2], s[3], s[4], s[4] ^ s[4] << 4 ^ t ^ t << 1};
  }

  static State after(const Jump& jump, const State& state) {
    State result{};
    for (int bit = 0; bit < state_bits; ++bit) {
      const std::uint32_t mask = 0U - (state[bit / 32] >> bit % 32 & 1U);
      for (std::size_t word = 0; word < result.size(); ++word) result[word] ^= jump[bit][word] & mask;
    }
    return result;
  }

  static std::vector<Jump> jumps_by_powers_of_two() {
    std::vector<Jump> jumps(longest_jump_log2);
    for (int power = 0; power < longest_jump_log2; ++power) {
      for (int bit = 0; bit < state_bits; ++bit) {
        State unit{};
        unit[bit / 32] = 1U << bit % 32;
        jumps[power][bit] = power == 0 ? shifted(unit) : after(jumps[power - 1], jumps[power - 1][bit]);
      }
    }
    return jumps;
  }

  void jump(std::uint64_t times, int power) {
    static const std::vector<Jump> jumps = jumps_by_powers_of_two();
    for (; times != 0; times >>= 1, ++power) {
      if ((times & 1) != 0) state_ = after(jumps[power], state_);
    }
  }

  State state_{};
  std::uint32_t counter_ = 0;
};

inline Words philox(std::uint64_t key, std::uint64_t stream, std::uint64_t place) {
  const auto low = [](std::uint64_t value) { return static_cast<std::uint32_t>(value); };
  Words x{low(place), low(place >> 32), low(stream), low(stream >> 32)};
  std::uint32_t key_low = low(key), key_high = low(key >> 32);
  for (int round = 0; round < 10; ++round, key_low += 0x9e3779b9, key_high += 0xbb67ae85) {
    const std::uint64_t first = std::uint64_t{0xd2511f53} * x[0], second = std::uint64_t{0xcd9e8d57} * x[2];
    x = {low(second >> 32) ^ x[1] ^ key_low, low(second), low(first >> 32) ^ x[3] ^ key_high, low(first)};
  }
  return x;
}

/// These are above 0, and at most 1.
inline float uniform(std::uint32_t word) { return static_cast<float>(word) * 0x1p-32F + 0x1p-33F; }
inline double uniform(std::uint32_t low, std::uint32_t high) {
  return static_cast<double>(low ^ std::uint64_t{high} << 21) * 0x1p-53 + 0x1p-54;
}

/// A *draw* takes some words of one stream, and gives one number, or two normal ones.
inline int numbers_per_draw(const RandomFill& fill) {
  return fill.distribution == Distribution::normal || fill.distribution == Distribution::log_normal ? 2 : 1;
}

inline int words_per_draw(const RandomFill& fill) { return numbers_per_draw(fill) * bytes_of(fill.numbers.type) / 4; }

/// Applies Box and Muller's transform.
template <class Real>
std::array<Real, 2> normal_pair(const RandomFill& fill, Real first, Real second) {
  const Real radius = std::sqrt(-2 * std::log(first)), angle = 2 * std::numbers::pi_v<Real> * second;
  std::array pair{radius * std::sin(angle), radius * std::cos(angle)};
  for (Real& value : pair) {
    value = static_cast<Real>(fill.mean) + static_cast<Real>(fill.deviation) * value;
    if (fill.distribution == Distribution::log_normal) value = std::exp(value);
  }
  return pair;
}

inline void store_draw(const RandomFill& fill, const Words& words, std::int64_t draw, std::byte* numbers) {
  const bool wide = bytes_of(fill.numbers.type) == 8;
  const auto store = [&](const auto& value) {
    const std::size_t offset = draw * sizeof value, end = fill.numbers.rows * bytes_of(fill.numbers.type);
    end - offset >= sizeof value ? std::memcpy(numbers + offset, &value, sizeof value)
                                 : std::memcpy(numbers + offset, &value, sizeof value / 2);
  };
  switch (fill.distribution) {
    case Distribution::bits:
      return wide ? store(std::array{words[0], words[1]}) : store(words[0]);
    case Distribution::uniform:
      return wide ? store(uniform(words[0], words[1])) : store(uniform(words[0]));
    case Distribution::poisson: {
      std::minstd_rand engine(words[0]);
      return store(std::poisson_distribution<std::uint32_t>(fill.mean)(engine));
    }
    default:
      return wide ? store(normal_pair(fill, uniform(words[0], words[1]), uniform(words[2], words[3])))
                  : store(normal_pair(fill, uniform(words[0]), uniform(words[1])));
  }
}

inline std::int64_t draws_of(const RandomFill& fill) {
  return (fill.numbers.rows + numbers_per_draw(fill) - 1) / numbers_per_draw(fill);
}

}  // namespace random

/// `fill.first_word` must be a multiple of the words of a draw.
inline void fill_with_random_numbers(const RandomFill& fill, std::byte* numbers) {
  using namespace random;
  const int words = words_per_draw(fill);
  const std::int64_t draws = draws_of(fill);
  Words block{}, drawn{};
  if (fill.generator != Generator::xorwow) {
    const std::uint64_t blocks = bytes_of(fill.numbers.type) / 4;  // A stream gives four numbers in its turn.
    for (std::int64_t draw = 0; draw < draws; ++draw) {
      const std::uint64_t word = fill.first_word + draw * words, place = word / block.size();
      if (draw == 0 || word % block.size() == 0)
        block = philox(fill.seed, place / blocks % philox_streams,
                       place / blocks / philox_streams * blocks + place % blocks);
      for (int i = 0; i < words; ++i) drawn[i] = block[(word + i) % block.size()];
      store_draw(fill, drawn, draw, numbers);
    }
    return;
  }
  std::vector<Xorwow> streams;
  for (std::uint64_t turn = fill.first_word / words; streams.size() < std::min<std::uint64_t>(draws, xorwow_streams);
       ++turn) {
    const bool follows = !streams.empty() && turn % xorwow_streams != 0;
    Xorwow stream = follows ? streams.back() : Xorwow(fill.seed);
    stream.skip_streams(follows ? 1 : turn % xorwow_streams);
    if (!follows) stream.skip_words(turn / xorwow_streams * words);
    streams.push_back(stream);
  }
  for (std::int64_t draw = 0; draw < draws; ++draw) {
    for (int i = 0; i < words; ++i) drawn[i] = streams[draw % xorwow_streams].next();
    store_draw(fill, drawn, draw, numbers);
  }
}

}  // namespace roofcast::library
