#pragma once

#include <functional>
#include <vector>

#include "roofcast/description/lower/sampler.hpp"
#include "roofcast/description/plan/plan.hpp"
#include "roofcast/sampling/sample.hpp"

// A census reads a description from the ranges of its conditions over a block's threads.
namespace roofcast::description {

/// A mask has a bit for each thread of a block, and a word for each warp.
using ThreadMask = std::array<std::uint32_t, max_block_threads / warp_size>;

ThreadMask all_threads(const Sampler& sampler);
/// Returns a bit for each warp that has a thread.
std::uint32_t warps_of(const ThreadMask& threads);
int count_of(const ThreadMask& threads);

enum class Passing : std::uint8_t { nobody, some, everybody };

/// Judges a point over all threads and the iterations of the loops in `free`. In doubt, the answer is `some`.
Passing who_passes(const Sampler& sampler, const Condition& condition, const Point& point, Dependence free);

/// Takes out the threads that fail a condition at a point.
void narrow(ThreadMask& threads, Sampler& sampler, const Condition& condition, const Point& point);

/// Collects the comparisons that vary along some axes.
class Comparisons {
 public:
  Comparisons(const Sampler& sampler, Dependence along) : sampler_(sampler), along_(along) {}

  /// Takes a truth apart at its logical operators.
  void add_truth(const Linear& form);
  /// Adds a number that sets the work, as a loop's distance does.
  void add_amount(const Linear& form);
  /// The reading has no work, and its key does not tell which threads pass.
  [[nodiscard]] sampling::Reading read(const Point& point, Dependence free) const;

  Dependence depends = 0;  ///< It covers all that was added.

 private:
  struct Comparison {
    Linear truth;
    Linear gap;  ///< The sides of a linear comparison differ by this.
    bool linear = true;
    bool equality = false;
  };

  [[nodiscard]] bool is_linear(const Linear& form) const;

  const Sampler& sampler_;
  Dependence along_;
  std::vector<Comparison> comparisons_;
  sampling::Reading amounts_;  ///< It says whether they are linear and telling.
};

/// Takes censuses for one configuration, within one budget of readings.
class Surveyor {
 public:
  using Read = std::function<sampling::Reading(const sampling::Index&)>;

  /// `thorough` is for what guards or bounds a loop, where one point in a million may hold most of the work.
  sampling::Census census(const sampling::Box& space, const Read& read, bool thorough, const Sampler& sampler);
  void refine(sampling::Sample& sample, const sampling::Census& census, const sampling::Sample::Measure& size_of,
              bool thorough);

  double deviation = 0;  ///< This is the largest that a sample of work that matters was left with.
  bool missed = false;   ///< If set, a loop lies behind a guard that no examined point passes, but others might.

 private:
  void spend(double readings) { reserve_ -= readings; }

  double reserve_ = 4e6;  ///< It counts readings, and lasts about half a second.
};

/// Returns whether a loop lies behind the guard, or behind one within it.
bool guards_a_loop(const Plan& plan, int guard);

}  // namespace roofcast::description
