#include "roofcast/sass/decode/atomics.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "roofcast/sass/decode/addressing.hpp"
#include "roofcast/sass/decode/floats.hpp"

namespace roofcast::sass {
namespace {

template <class T>
AtomicFunction integer_atomic(int operation) {
  static constexpr std::array<AtomicFunction, 10> functions{
      [](u64 old, u64 a, u64) { return old + a; },
      [](u64 old, u64 a, u64) { return static_cast<T>(a) < static_cast<T>(old) ? a : old; },
      [](u64 old, u64 a, u64) { return static_cast<T>(a) > static_cast<T>(old) ? a : old; },
      [](u64 old, u64 a, u64) { return old >= a ? 0 : old + 1; },
      [](u64 old, u64 a, u64) { return old == 0 || old > a ? a : old - 1; },
      [](u64 old, u64 a, u64) { return old & a; },
      [](u64 old, u64 a, u64) { return old | a; },
      [](u64 old, u64 a, u64) { return old ^ a; },
      [](u64, u64 a, u64) { return a; },
      [](u64 old, u64 a, u64 compared) { return old == compared ? a : old; }};
  return functions.at(operation);
}

/// The operations are numbered as in `atomic_meaning`.
template <bool Bf16, int Operation>
u64 combine_halves(u64 old, u64 operand, u64 /*compared*/) {
  const auto half = [&](int shift) {
    const float a = from_half(static_cast<u32>(old >> shift), Bf16),
                b = from_half(static_cast<u32>(operand >> shift), Bf16);
    return to_half(Operation == 0 ? a + b : Operation == 1 ? std::fmin(a, b) : std::fmax(a, b), Bf16) << shift;
  };
  return half(0) | half(16);
}

u64 add_floats(u64 old, u64 operand, u64 /*compared*/) {
  const auto real = [](u64 bits) { return flushed(std::bit_cast<float>(static_cast<u32>(bits))); };
  return std::bit_cast<u32>(flushed(real(old) + real(operand)));
}

u64 add_doubles(u64 old, u64 operand, u64 /*compared*/) {
  return std::bit_cast<u64>(std::bit_cast<double>(old) + std::bit_cast<double>(operand));
}

}  // namespace

u64 arrive_at_counter(u64 old, u64 /*operand*/, u64 /*compared*/) {
  constexpr u32 count_mask = 0x7fffffff;
  const auto low = static_cast<u32>(old), high = static_cast<u32>(old >> 32) + 1;
  return low | u64{(high & count_mask) != 0 ? high : high | ((low + (1U << 30)) & count_mask)} << 32;
}

// Three counters of 20 or 21 bits hold the negated arrivals of a phase, the awaited bytes and the negated arrivals
// that are still to come. The top bit is the phase.
u64 arrive_with_bytes(u64 old, u64 operand, u64 /*compared*/) {
  constexpr u64 count_mask = (1 << 20) - 1, bytes_mask = (1 << 21) - 1;
  const u64 arrivals = operand & count_mask;
  const u64 expected = ((old >> 1) + ((operand & leaves_barrier) != 0 ? arrivals : 0)) & count_mask;
  const u64 bytes = ((old >> 21) + (operand >> 32)) & bytes_mask, pending = ((old >> 43) + arrivals) & count_mask;
  const bool completes = pending == 0 && bytes == 0 && operand != 0;
  return expected << 1 | bytes << 21 | (completes ? expected : pending) << 43 | (old >> 63 ^ u64{completes}) << 63;
}

AtomicMeaning atomic_meaning(const Statement& statement) {
  if (statement.has("ARRIVE")) return {arrive_at_counter, 8};
  constexpr int swap = 9;
  const auto typed = [&](std::string_view type) {
    return std::ranges::any_of(statement.modifiers, [&](std::string_view each) { return each.starts_with(type); });
  };
  const int operation = statement.has("POPC")
                            ? 0
                            : statement.choice({"ADD", "MIN", "MAX", "INC", "DEC", "AND", "OR", "XOR", "EXCH"}, swap);
  if (typed("F64")) return {add_doubles, 8};
  if (typed("F32")) return {add_floats};
  if (typed("F16") || typed("BF16")) {
    constexpr std::array functions{combine_halves<false, 0>, combine_halves<false, 1>, combine_halves<false, 2>,
                                   combine_halves<true, 0>,  combine_halves<true, 1>,  combine_halves<true, 2>};
    return {functions.at(3 * int{typed("BF16")} + std::min(operation, 2))};
  }
  const int bytes = std::min(access_width(statement), 8);
  if (statement.has("S64")) return {integer_atomic<i64>(operation), bytes};
  return {statement.has("S32") ? integer_atomic<i32>(operation) : integer_atomic<u64>(operation), bytes};
}

}  // namespace roofcast::sass
