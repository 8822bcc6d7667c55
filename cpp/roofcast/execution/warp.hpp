#pragma once

#include <array>

#include "roofcast/execution/plan.hpp"
#include "roofcast/sass/decode/lanewise.hpp"

namespace roofcast::execution {

using Words = std::array<u32, warp_size>;
using Addresses = std::array<u64, warp_size>;

/// All threads that execute one launch read this.
struct Setting {
  Setting(const Plan& planned, const Launch& launched, const Options& chosen);

  const Plan& plan;
  const Launch& launch;
  const Options& options;
  std::vector<std::string> banks;
  std::array<u32, 2> workspace{};  ///< This serves grid.sync().
  std::vector<std::pair<Row, u32>> constants;
  std::vector<std::pair<Row, sass::Special>> specials;
  std::array<std::vector<u32>, 3> thread_indices;  ///< The first index is the axis, and the second the thread.
  i64 stack_bytes = 0;
  i64 shared_bytes = 0;
  int warps_per_block = 0;
  bool shares_cores = false;
};

/// Each of those threads keeps one of these for itself.
struct Core {
  explicit Core(Setting& shared) : setting(shared), last_segments(shared.plan.code.kernel.instructions.size()) {
    outcome.read.resize(shared.launch.segments.size());
    outcome.written.resize(shared.launch.segments.size());
  }

  Setting& setting;
  Outcome outcome;
  std::vector<u32> last_segments;     ///< Each instruction is likeliest to go to its segment here again.
  std::vector<std::byte> bulk_bytes;  ///< A bulk copy keeps its bytes here between its load and its store.
  bool progressed = false;            ///< Global memory has changed, so a loop that polls is not just waiting.
};

struct Block {
  std::array<u32, 3> index{};
  u32 rank = 0;  ///< The rank counts within its cluster.
  std::vector<std::byte> shared;
  std::span<Block> cluster;
};

/// A path holds lanes of a warp that are at one place.
struct Path {
  enum class State : std::uint8_t {
    ready,
    resting,  ///< It has yielded to the others.
    joining,  ///< It waits for the paths before it.
    syncing,  ///< It waits for the lanes in `awaited`.
    blocked,  ///< It waits at a barrier.
  };

  int run = 0;
  u32 lanes = 0;
  int depth = 0;  ///< Counts nested calls.
  State state = State::ready;
  u32 awaited = 0;
};

struct Warp {
  /// Says why `advance` has returned.
  enum class Pause : std::uint8_t {
    ended,
    arrived,  ///< It is at `wait`. If that is only an arrival, it can go on at once; else it needs `release`.
    busy,     ///< It has had its share of time.
    polling,  ///< It has had its share, in a loop that may wait for another block.
    stuck,    ///< Its calls go too deep or to no known place.
  };

  explicit Warp(Core& owner);

  void start(Block& owner, int number_in_block);
  Pause advance();
  void release();

  [[nodiscard]] u32* row(Row place) const { return sass::lanes_at(base + place); }
  [[nodiscard]] u32 lanes_of(const Operation& operation) const { return lanes[operation.at.written / row_bytes]; }

  std::uintptr_t base = 0;
  std::array<u32, 2> lanes{};  ///< These match the path's row and the guard's.
  Core& core;
  Block* block = nullptr;
  std::vector<std::byte> local;
  const WideRows* wait = nullptr;
  u32 waiting_lanes = 0;

 private:
  struct alignas(64) Storage {
    Words words;
  };

  /// Runs a path until it must wait or another may go first. Returns a pause if the whole warp must.
  static std::optional<Pause> follow(Warp& warp, Path path);
  std::optional<Pause> take_end(const Run& run, const Path& path, u32 taken);
  std::optional<Pause> take_wait(const Run& run, const Path& path, u32 taken);
  void jump(Path path, int run);
  std::optional<Path> pick();
  void add(const Path& path);

  std::vector<Storage> rows_;
  std::vector<Path> paths_;
  std::vector<std::array<i32, warp_size>> returns_;  ///< Holds, by depth, the run to which each lane returns.
  i64 passed_instructions_ = 0;
  int quantum_ = 0;
};

/// Returns the lanes in which a predicate holds.
inline u32 lanes_set_in(const u32* predicate) {
  u32 bits = 0;
  for (int lane = 0; lane < warp_size; ++lane) bits |= (0 - (predicate[lane] & 1)) & sass::lane_bits[lane];
  return bits;
}

inline void spread_lanes(u32 lanes, u32* __restrict words) {
  for (int lane = 0; lane < warp_size; ++lane) words[lane] = 0 - u32{(sass::lane_bits[lane] & lanes) != 0};
}

inline void write_lanes(u32* __restrict to, const u32* __restrict from, u32 lanes) {
  for (int lane = 0; lane < warp_size; ++lane)
    to[lane] ^= (to[lane] ^ from[lane]) & (0 - u32{(sass::lane_bits[lane] & lanes) != 0});
}

template <class Visit>
void for_each_lane(u32 lanes, const Visit& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

}  // namespace roofcast::execution
