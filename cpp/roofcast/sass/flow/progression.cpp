#include "roofcast/sass/flow/progression.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "roofcast/sass/flow/horizon.hpp"

namespace roofcast::sass {

// Words are taken as the high halves of 64-bit values, so that one calculation serves with and without a low word.
u64 Progression::Course::seen_at(std::size_t age, int thread) const {
  return u64{seen[age][thread]} << 32 | (low_word == nullptr ? 0 : low_word->seen[age][thread]);
}

u64 Progression::Course::step_of(int thread) const {
  const u64 high = u64{step[1][thread] - step[0][thread]} << 32;
  return low_word == nullptr ? high : high + low_word->step[1][thread] - low_word->step[0][thread];
}

bool Progression::Course::is_even(const Mask& mask) const {
  const auto bend = [&](int thread) { return seen_at(2, thread) - 2 * seen_at(1, thread) + seen_at(0, thread); };
  const auto uniform = [](const Course* course) {
    return course == nullptr || (course->seen[0].uniform() && course->seen[1].uniform() && course->seen[2].uniform());
  };
  u64 bends = bend(mask.first());
  if (bends == 0 && !(uniform(this) && uniform(low_word))) mask.for_each([&](int thread) { bends |= bend(thread); });
  return bends == 0;
}

double Progression::Course::real_at(std::size_t age, int thread) const {
  if (double_words[0] == nullptr) return std::bit_cast<float>(seen[age][thread]);
  return std::bit_cast<double>(joined_words(double_words[0]->seen[age], double_words[1]->seen[age], thread));
}

bool Progression::Course::is_even_as_real(const Mask& mask) const {
  bool steady = true;
  mask.for_each([&](int thread) {
    steady = steady && std::isnormal(real_at(2, thread)) &&
             steps_evenly(real_at(0, thread), real_at(1, thread), real_at(2, thread));
  });
  return steady;
}

u32 Progression::Course::word_after(int thread, i64 iterations, i64 done) const {
  if (even) return (seen_at(2, thread) + iterations * step_of(thread)) >> 32;
  if (even_as_real) {
    const double real = real_at(2, thread) + static_cast<double>(iterations) * real_steps[thread];
    if (double_words[0] == nullptr) return std::bit_cast<u32>(static_cast<float>(real));
    return static_cast<u32>(std::bit_cast<u64>(real) >> (double_words[1] == this ? 32 : 0));
  }
  const u32 word = seen[2][thread];
  constexpr u32 largest_count = 1 << 27;  // Above it a word may be a hash, or negative.
  if (!where.is_sum || has_fallen || word > largest_count || initial[thread] > word) return word;
  const double rate = (word - initial[thread]) / static_cast<double>(done);
  return static_cast<u32>(std::min<double>(word + rate * static_cast<double>(iterations), largest_count));
}

Progression::Progression(Machine& machine, const CodeLoop& loop, int axis) : machine_(machine), axis_(axis) {
  courses_.reserve(loop.carried.size());
  for (const Carried& carried : loop.carried) {
    if (machine.tally == nullptr || carried.steers) courses_.push_back({carried});
  }
  const auto course_of = [&](Slot slot) -> const Course* {
    const auto found =
        std::find_if(courses_.begin(), courses_.end(), [&](const Course& each) { return each.where.slot == slot; });
    return found == courses_.end() ? nullptr : &*found;
  };
  for (Course& course : courses_) {
    course.low_word = course_of(course.where.low_word);
    course.double_words = {course_of(course.where.as_double.low), course_of(course.where.as_double.high)};
    if (course.double_words[1] == nullptr) course.double_words = {};
  }
}

void Progression::observe() {
  for (Course& course : courses_) {
    Value& value = machine_[course.where.slot];
    value.taint |= taint::varies(axis_);
    course.seen = {std::move(course.seen[1]), std::move(course.seen[2]), value};
    if (!started_ && course.where.is_sum) course.initial = value;
    course.equal_steps =
        value[0] - course.seen[1][0] == course.seen[1][0] - course.seen[0][0] ? course.equal_steps + 1 : 0;
    course.has_fallen |= started_ && value[0] < course.seen[1][0];
  }
  started_ = true;
}

bool Progression::stands_still(const Mask& mask) const {
  const auto differs_at = [](const Course& course, int thread) {
    return course.seen[1][thread] != course.seen[2][thread];
  };
  if (std::any_of(courses_.begin(), courses_.end(),
                  [&](const Course& course) { return differs_at(course, mask.first()); }))
    return false;
  bool still = true;
  for (const Course& course : courses_) mask.for_each([&](int thread) { still &= !differs_at(course, thread); });
  return still;
}

bool Progression::find_steps(const Mask& mask, Trust trust) {
  bool as_expected = true;
  for (Course& course : courses_) {
    Taint& from = machine_[course.where.slot].taint;
    const bool linear = (from & taint::non_affine_along(axis_)) == 0;
    course.even_as_real = !linear && course.where.is_real_sum && course.is_even_as_real(mask);
    const bool trusted =
        linear || trust == Trust::appearances || (trust == Trust::habit && course.equal_steps >= habit_iterations);
    course.even = !course.even_as_real && trusted && course.is_even(mask);
    if (course.even_as_real) {
      course.real_steps.resize(machine_.lanes);
      mask.for_each(
          [&](int thread) { course.real_steps[thread] = course.real_at(2, thread) - course.real_at(1, thread); });
    }
    course.step = {course.seen[1], course.seen[2]};
    if (course.even || !linear) continue;
    as_expected = false;
    if (++course.surprises > 1) from |= taint::non_affine_along(axis_);  // A first value may just be an exception.
  }
  machine_.world.effort += 2 * std::ssize(courses_) * mask.count();
  return as_expected;
}

bool Progression::has_irregular_result() const {
  return std::any_of(courses_.begin(), courses_.end(),
                     [](const Course& course) { return course.where.outlives && !course.even; });
}

bool Progression::has_irregular_counter() const {
  return std::any_of(courses_.begin(), courses_.end(), [](const Course& course) {
    return course.where.steers && !course.even && !course.even_as_real &&
           (course.seen[2].taint & taint::any_source) == 0;
  });
}

bool Progression::has_real_counter() const {
  return std::any_of(courses_.begin(), courses_.end(), [](const Course& course) { return course.even_as_real; });
}

bool Progression::steers_evenly() const {
  return std::ranges::all_of(
      courses_, [](const Course& course) { return !course.where.steers || course.even || course.even_as_real; });
}

bool Progression::distrust_conditional() {
  bool any = false;
  for (const Course& course : courses_) {
    if (!course.where.conditional || !course.where.steers) continue;
    machine_[course.where.slot].taint |= taint::non_affine_along(axis_);
    any = true;
  }
  return any;
}

void Progression::advance(const Mask& mask, const std::vector<i64>& iterations, i64 done) {
  for (const Course& course : courses_) {
    Value& value = machine_[course.where.slot];
    if (!course.even && !course.even_as_real) {
      value.taint |=
          machine_.tally == nullptr ? taint::stale : 0;  // To a scout, stale is what its host could not foresee.
      if (!course.where.is_sum) continue;
    }
    u32* words = value.writable(machine_.pool);
    mask.for_each([&](int thread) { words[thread] = course.word_after(thread, iterations[thread], done); });
    value.simplify(machine_.all_threads);
  }
  machine_.world.effort += 3 * std::ssize(courses_) * mask.count();
}

void Progression::project(Machine& scout, std::span<const Seat> seats, const SlotSet& needed, i64 done) const {
  constexpr Taint along = taint::varies(0);
  for (const Course& course : courses_) {
    if (!needed[course.where.slot]) continue;
    Value& value = scout[course.where.slot];
    const bool foreseen = (course.even || course.even_as_real) && !course.where.conditional;
    constexpr i64 wrapping_step = 1 << 22;
    const bool wraps = std::abs(static_cast<i64>(course.step_of(seats[0].thread)) >> 32) >= wrapping_step;
    value.taint |= foreseen && course.even && !wraps ? along : taint::non_affine(along) | (foreseen ? 0 : taint::stale);
    u32* words = value.writable(scout.pool);
    for (const Seat& seat : seats) *words++ = course.word_after(seat.thread, seat.block[0], done);
    value.simplify(scout.all_threads);
    machine_.world.effort += 3 * std::ssize(seats);
  }
}

}  // namespace roofcast::sass
