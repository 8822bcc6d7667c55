#include <cassert>

#include "roofcast/sass/run/indices.hpp"
#include "roofcast/sass/run/machine.hpp"

namespace roofcast::sass {
namespace {

constexpr Effort seating_effort = 3;  // Each lane and value costs this.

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
  assert(tracer == nullptr && !seats.empty() && std::ssize(seats) <= lanes);
  reset();
  listener_ = tally = &into;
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

}  // namespace roofcast::sass
