#include "roofcast/sass/run/indices.hpp"
#include "roofcast/sass/run/machine.hpp"

namespace roofcast::sass {
namespace {

constexpr Effort seating_effort = 3;  // per lane and value
constexpr i64 wrapped_gap = 1 << 29;  // between operands, beyond which they have probably overflowed

template <class Word>
Value by_seat(Machine& machine, std::span<const Seat> seats, Taint from, const Word& word_of) {
  Value value(machine.pool, from);
  u32* words = value.writable(machine.pool);
  for (const Seat& seat : seats) *words++ = static_cast<u32>(word_of(seat));
  value.simplify(machine.all_threads);
  machine.world.effort += seating_effort * std::ssize(seats);
  return value;
}

}  // namespace

void Machine::seat(Tally& into, std::span<const Seat> seats) {
  reset();
  tally = &into;
  tally->clear();
  seats_ = seats;
  all_threads = Mask::of_first(static_cast<int>(seats.size()));
}

void Machine::start_scouting(Tally& into, std::span<const Seat> seats, bool whole_block) {
  seat(into, seats);
  host_ = nullptr;
  lanes_unrelated_ = !whole_block;
  block_ = seats[0].block;
  for (std::size_t i = 0; i < world.kernel.givens.size(); ++i) {
    const Given& given = world.kernel.givens[i];
    if (given.kind != Given::Kind::special) continue;
    const int axis = block_axis(given);
    values_[max_variables + i] =
        by_seat(*this, seats, axis >= 0 ? taint::varies(axis) : taint::thread, [&](const Seat& seat) -> i64 {
          return axis >= 0 ? seat.block[axis]
                           : index_of_thread(static_cast<Special>(given.value), seat.thread, world.launch.block);
        });
  }
}

void Machine::start_scouting(Tally& into, std::span<const Seat> seats, Machine& host, const SlotSet& needed) {
  seat(into, seats);
  host_ = &host;
  lanes_unrelated_ = true;
  block_ = host.block_;
  for (Slot slot = 0; slot < values_.size(); ++slot) {
    if (slot < max_variables ? !needed[slot] : world.kernel.givens[slot - max_variables].kind != Given::Kind::special)
      continue;
    const Value& value = host[slot];
    const Taint from = value.taint & (taint::any_source | taint::thread);
    values_[slot] = value.uniform() ? Value(value[0], from)
                                    : by_seat(*this, seats, from, [&](const Seat& seat) { return value[seat.thread]; });
  }
}

/// A linear comparison cuts the points in two, so that corners can speak for a box. An equality has two sides on which
/// it fails, and so has an unsigned comparison, by which compilers test a range; the operands' order tells those apart.
void Machine::tally_comparison(const Effect& effect, const Mask& mask) {
  Value& truth = values_[effect.out.low];
  if ((truth.taint & taint::any_block) == 0) return;
  const int id = static_cast<int>(world.kernel.instructions.size()) + effect.word;
  if (tally->forced.id == id) truth = Value(u32{tally->forced.holds}, truth.taint);
  const int words = (effect.input_count - 1) / 2;
  const u32 relation = values_[effect.in[effect.input_count - 1]][0];
  const bool equality = ((relation & when_less) != 0) == ((relation & when_greater) != 0);
  const bool two_sided =
      (equality || (relation & as_unsigned) != 0) && !taint::is_non_affine_along(truth.taint, taint::any_block);
  Mask below;
  if (two_sided) {
    const auto operand = [&](int side, int lane) -> i64 {
      const Value& low = values_[effect.in[side * words]];
      return words == 1 ? static_cast<i32>(low[lane])
                        : static_cast<i64>(joined_words(low, values_[effect.in[side * 2 + 1]], lane));
    };
    mask.for_each([&](int lane) {
      const i64 left = operand(0, lane), right = operand(1, lane);
      if (left < right) below.add(lane);
      if (words == 1 && std::abs(left - right) >= wrapped_gap) truth.taint = taint::non_affine(truth.taint);
    });
    world.effort += seating_effort * mask.count();
  }
  const Taint from = (truth.taint & ~taint::any_comparison) | taint::comparison(effect.word);
  tally->note_comparison(id, from, mask, truth.where(true, mask), below, equality && two_sided);
}

}  // namespace roofcast::sass
