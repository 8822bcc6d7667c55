#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <string>
#include <tuple>

#include "roofcast/sass/arguments/bound_launch.hpp"
#include "roofcast/workload/access.hpp"

// What an instruction does, as a few effects on 32-bit values. The walk runs effects and knows no opcode.
namespace roofcast::sass {

using u32 = std::uint32_t;
using i32 = std::int32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;

/// Names a value: below max_variables a register, predicate (0 or 1) or temporary, and from there on a Given.
using Slot = u32;
inline constexpr Slot max_variables = 1024;
inline constexpr Slot no_slot = ~Slot{0};
using SlotSet = std::bitset<max_variables>;

/// These stand for whole memories, so that a load depends on the stores before it.
inline constexpr Slot shared_memory_slot = 0;
inline constexpr Slot local_memory_slot = 1;
inline constexpr Slot global_memory_slot = 2;

/// A 64-bit value.
struct Pair {
  Slot low = no_slot;
  Slot high = no_slot;
};

enum class Special : std::uint8_t { thread_x, thread_y, thread_z, block_x, block_y, block_z, lane, warp, cluster_rank };

/// A value that is fixed when a block starts.
struct Given {
  enum class Kind : std::uint8_t { number, bank_word, special, symbol_low, symbol_high };
  Kind kind = Kind::number;
  u32 value = 0;  ///< the number, the offset in the bank, or a Special
  int bank = 0;
  std::string symbol{};

  bool operator<(const Given& other) const {
    return std::tie(kind, value, bank, symbol) < std::tie(other.kind, other.value, other.bank, other.symbol);
  }
};

inline constexpr int max_inputs = 6;

/// Reads one array of lanes per input and writes one or two per result.
using LaneFunction = void (*)(const u32* const* in, u32 active, u32* low, u32* high);

/// Where the lanes of a function's inputs and results lie, as offsets from a base address.
struct LanePlaces {
  std::array<std::uintptr_t, max_inputs> in{};
  std::uintptr_t low = 0;
  std::uintptr_t high = 0;
  std::uintptr_t written = 0;  ///< all ones in the lanes whose results are written, and zeros in the others
};
using WarpFunction = void (*)(const LanePlaces& at, std::uintptr_t base);

enum class Action : std::uint8_t {
  move,            ///< the only action that writes a register, and so the only one that heeds inactive lanes
  compute,         ///< by Effect::warp, or by Effect::exchange
  compare,         ///< computes too, from (a, b, Relation) or (a, a's high word, b, b's high word, Relation)
  unknown_value,   ///< a result that the walk does not work out
  block_reduce,    ///< the number of active threads whose input is set, and of all active threads
  ticket,          ///< an atomic add on global memory: (address..., amount, rounds so far) to (old value, rounds)
  access,          ///< records an access: (address..., lanes taking part, bytes of a bulk copy)
  load,            ///< one word: (address...)
  store,           ///< (address..., value)
  shared_atomic,   ///< (address..., operand, compared), combined by MemoryForm::atomic
  tile_stride,     ///< the stride of dimension Effect::word in a tensor map: (address...)
  expect_bytes,    ///< announces the size of the next bulk copies: (bytes)
  signal_barrier,  ///< a bulk copy will complete on a barrier: (its address in shared memory)
  await_copies,    ///< waits on such a barrier: (its address)
  count_values,    ///< notes how many different values a warp holds: (value)
  sleep,           ///< notes how long a warp sleeps: (nanoseconds)
  wide,            ///< stands for the WideEffect that Effect::word numbers
};

/// The outcomes that satisfy a comparison.
enum Relation : std::uint8_t {
  when_less = 1,
  when_equal = 2,
  when_greater = 4,
  when_unordered = 8,
  as_unsigned = 16,
  as_real = 32
};

struct Effect {
  Action action = Action::compute;
  std::uint8_t input_count = 0;
  std::uint8_t non_affine_inputs = 0;  ///< a bit for each input that the result does not follow linearly
  bool product = false;                ///< multiplies its first two inputs
  bool replaces = false;               ///< nothing needs the old value, not even where the guard fails
  bool steers = false;                 ///< its result reaches a branch, or decides who makes an access
  std::array<Slot, max_inputs> in{};
  Pair out;
  i32 form = -1;                  ///< index into DecodedKernel::forms
  i32 word = 0;                   ///< which word of a wide access; for a comparison, its number
  LaneFunction single = nullptr;  ///< for one lane; null if lanes exchange values
  WarpFunction warp = nullptr;
  LaneFunction exchange = nullptr;  ///< for a warp whose lanes exchange values
};

/// Gives what an atomic operation leaves in memory.
using AtomicFunction = u64 (*)(u64 old, u64 operand, u64 compared);

/// What an address refers to. A generic one tells by its value.
enum class Window : std::uint8_t { generic, shared, local, constant, texture, tile };

/// An effect's address is (in[0], in[1]) << shift, plus (in[2], in[3]), plus the offset. For a texture the inputs are
/// x, y and the handle; for a tile they are its offset and the address of the tensor map.
struct MemoryForm {
  Access access;  ///< without its place
  Window window = Window::generic;
  int bank = 0;
  int shift = 0;
  i32 offset_bytes = 0;
  bool sign_extends = false;
  bool only_global = false;  ///< a generic address that cannot be shared or local
  bool x_in_bytes = false;   ///< of a surface
  AtomicFunction atomic = nullptr;
  bool returns = false;            ///< an atomic whose old value the code takes
  bool commutes = false;           ///< an atomic whose final result is the same in any order
  bool publishes = false;          ///< a store that other blocks are meant to see while the kernel runs
  Element used_as = Element::i32;  ///< what the code takes a loaded value for
};
inline constexpr int address_inputs = 4;

}  // namespace roofcast::sass
