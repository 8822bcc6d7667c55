#include "roofcast/sass/run/progression.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "roofcast/sass/run/horizon.hpp"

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

bool Progression::Course::is_even_as_real(const Mask& mask) const {
  bool steady = true;
  mask.for_each([&](int thread) {
    const auto at = [&](std::size_t age) { return std::bit_cast<float>(seen[age][thread]); };
    steady = steady && std::isnormal(at(2)) && steps_evenly(at(0), at(1), at(2));
  });
  return steady;
}

u32 Progression::Course::estimate(u32 word, int thread, double iterations, double done) const {
  if (even_as_real) {
    const double stride = double{std::bit_cast<float>(step[1][thread])} - std::bit_cast<float>(step[0][thread]);
    return std::bit_cast<u32>(static_cast<float>(std::bit_cast<float>(word) + iterations * stride));
  }
  constexpr u32 largest_count = 1 << 27;  // above it a word may be a hash, or negative
  if (has_fallen || word > largest_count || initial[thread] > word) return word;
  return static_cast<u32>(std::min<double>(word + (word - initial[thread]) * iterations / done, largest_count));
}

Progression::Progression(Machine& machine, const CodeLoop& loop, int axis) : machine_(machine), axis_(axis) {
  courses_.reserve(loop.carried.size());
  for (const Carried& carried : loop.carried) courses_.push_back({carried});
  for (Course& course : courses_) {
    const auto low = std::find_if(courses_.begin(), courses_.end(),
                                  [&](const Course& other) { return other.where.slot == course.where.low_word; });
    if (low != courses_.end()) course.low_word = &*low;
  }
}

void Progression::observe() {
  for (Course& course : courses_) {
    Value& value = machine_[course.where.slot];
    value.origin |= origin::varies(axis_);
    course.seen = {std::move(course.seen[1]), std::move(course.seen[2]), value};
    if (!started_ && course.where.is_sum) course.initial = value;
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

bool Progression::find_steps(const Mask& mask, bool by_looks) {
  bool as_expected = true;
  for (Course& course : courses_) {
    Origin& from = machine_[course.where.slot].origin;
    const bool linear = (from & origin::curves(axis_)) == 0;
    course.even = (linear || by_looks) && course.is_even(mask);
    course.even_as_real = by_looks && !linear && !course.where.is_sum && course.is_even_as_real(mask);
    course.even &= !course.even_as_real;
    course.step = {course.seen[1], course.seen[2]};
    if (course.even || !linear) continue;
    as_expected = false;
    if (++course.surprises > 1) from |= origin::curves(axis_);  // a first value may just be an exception
  }
  machine_.world.effort += 2 * std::ssize(courses_) * mask.count();
  return as_expected;
}

bool Progression::has_irregular_result() const {
  return std::any_of(courses_.begin(), courses_.end(),
                     [](const Course& course) { return course.where.outlives && !course.even; });
}

void Progression::advance(const Mask& mask, const std::vector<i64>& iterations, i64 done) {
  std::vector<Value> moved;
  moved.reserve(courses_.size());
  for (const Course& course : courses_) {
    Value& value = moved.emplace_back(machine_[course.where.slot]);
    if (!course.even) {
      value.origin |= course.even_as_real ? 0 : origin::stale;
      if (!course.even_as_real && !course.where.is_sum) continue;
      u32* words = value.writable(machine_.world.pool);
      mask.for_each([&](int thread) {
        words[thread] =
            course.estimate(words[thread], thread, static_cast<double>(iterations[thread]), static_cast<double>(done));
      });
      value.simplify(machine_.all_threads);
      continue;
    }
    const Value low = course.low_word == nullptr ? Value() : machine_[course.low_word->where.slot];
    u32* words = value.writable(machine_.world.pool);
    mask.for_each([&](int thread) {
      words[thread] = ((u64{words[thread]} << 32 | low[thread]) + iterations[thread] * course.step_of(thread)) >> 32;
    });
    value.simplify(machine_.all_threads);
  }
  for (std::size_t i = 0; i < courses_.size(); ++i) machine_[courses_[i].where.slot] = std::move(moved[i]);
  machine_.world.effort += 3 * std::ssize(courses_) * mask.count();
}

}  // namespace roofcast::sass
