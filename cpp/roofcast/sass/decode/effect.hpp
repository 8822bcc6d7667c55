#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <string>
#include <tuple>

#include "roofcast/sass/arguments/bound_launch.hpp"
#include "roofcast/workload/access.hpp"

// A few effects on 32-bit values say what an instruction does. The walk runs effects and knows no opcode.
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

/// A pair holds a 64-bit value.
struct Pair {
  Slot low = no_slot;
  Slot high = no_slot;
};

enum class Special : std::uint8_t { thread_x, thread_y, thread_z, block_x, block_y, block_z, lane, warp, cluster_rank };

/// A given is a value that is fixed when a block starts.
struct Given {
  enum class Kind : std::uint8_t { number, bank_word, special, symbol_low, symbol_high };
  Kind kind = Kind::number;
  u32 value = 0;  ///< Holds the number, the offset in the bank, or a Special.
  int bank = 0;
  std::string symbol{};

  bool operator<(const Given& other) const {
    return std::tie(kind, value, bank, symbol) < std::tie(other.kind, other.value, other.bank, other.symbol);
  }
};

inline constexpr int max_inputs = 6;

/// Reads one array of lanes per input and writes one or two per result.
using LaneFunction = void (*)(const u32* const* in, u32 active, u32* low, u32* high);

/// Says where the lanes of a function's inputs and results lie, as offsets from a base address.
struct LanePlaces {
  std::array<std::uintptr_t, max_inputs> in{};
  std::uintptr_t low = 0;
  std::uintptr_t high = 0;
  std::uintptr_t written = 0;  ///< Lanes whose results are written have all ones here, and the others zeros.
};
using WarpFunction = void (*)(const LanePlaces& at, std::uintptr_t base);

enum class Action : std::uint8_t {
  move,           ///< Only this action writes a register, and so only it heeds inactive lanes.
  compute,        ///< Runs Effect::warp or Effect::exchange.
  compare,        ///< Computes too, from (a, b, Relation) or (a, a's high word, b, b's high word, Relation).
  unknown_value,  ///< The walk does not work out this result.
  block_reduce,   ///< Counts the active threads whose input is set, and all active threads.
  ticket,  ///< Adds atomically in global memory, from (address..., amount, rounds so far) to (old value, rounds).
  access,  ///< Records an access, from (address..., lanes taking part, bytes of a bulk copy).
  load,    ///< Loads one word from (address...).
  store,   ///< Takes (address..., value).
  shared_atomic,   ///< Combines (address..., operand, compared) by MemoryForm::atomic.
  tile_stride,     ///< Gives the stride of dimension Effect::word in the tensor map at (address...).
  expect_bytes,    ///< Announces the size of the next bulk copies, from (bytes).
  signal_barrier,  ///< A bulk copy will complete on the barrier at (address in shared memory).
  await_copies,    ///< Waits on such a barrier at (address).
  count_values,    ///< Notes how many different values a warp holds in (value).
  sleep,           ///< Notes that a warp sleeps for (nanoseconds).
  wide,            ///< Stands for the WideEffect that Effect::word numbers.
};

/// Names the outcomes that satisfy a comparison.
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
  std::uint8_t non_affine_inputs = 0;  ///< Has a bit for each input that the result does not follow linearly.
  bool product = false;                ///< It multiplies its first two inputs.
  bool replaces = false;               ///< Nothing needs the old value, not even where the guard fails.
  bool steers = false;                 ///< Its result reaches a branch, or decides who makes an access.
  std::array<Slot, max_inputs> in{};
  Pair out;
  i32 form = -1;                  ///< This indexes DecodedKernel::forms.
  i32 word = 0;                   ///< Numbers the word of a wide access, or a comparison.
  LaneFunction single = nullptr;  ///< Computes one lane. It is null if lanes exchange values.
  WarpFunction warp = nullptr;
  LaneFunction exchange = nullptr;  ///< Computes a warp whose lanes exchange values.
};

/// Gives what an atomic operation leaves in memory.
using AtomicFunction = u64 (*)(u64 old, u64 operand, u64 compared);

/// Says what an address refers to. A generic one tells by its value.
enum class Window : std::uint8_t { generic, shared, local, constant, texture, tile };

/// An effect's address is (in[0], in[1]) << shift, plus (in[2], in[3]), plus the offset. For a texture the inputs are
/// x, y and the handle; for a tile they are its offset and the address of the tensor map.
struct MemoryForm {
  Access access;  ///< Its place is left out.
  Window window = Window::generic;
  int bank = 0;
  int shift = 0;
  i32 offset_bytes = 0;
  bool sign_extends = false;
  bool only_global = false;  ///< The address is generic, but cannot be shared or local.
  bool x_in_bytes = false;   ///< This applies to a surface.
  AtomicFunction atomic = nullptr;
  bool returns = false;            ///< The code takes this atomic's old value.
  bool commutes = false;           ///< This atomic's final result is the same in any order.
  bool publishes = false;          ///< Other blocks are meant to see this store while the kernel runs.
  Element used_as = Element::i32;  ///< The code takes a loaded value for this type.
};
inline constexpr int address_inputs = 4;

}  // namespace roofcast::sass
