#pragma once

#include <vector>

#include "roofcast/sass/run/machine.hpp"

namespace roofcast::sass {

/// Follows the carried registers of a loop at the start of its latest iterations, and foresees their course beyond.
class Progression {
 public:
  Progression(Machine& machine, const CodeLoop& loop, int axis);

  /// Call at the start of every iteration.
  void observe();
  /// Tells whether the last iteration changed no register.
  [[nodiscard]] bool stands_still(const Mask& mask) const;

  static constexpr i64 habit_iterations = 96;

  /// Says which registers that have moved in equal steps are taken to go on so.
  enum class Trust : std::uint8_t {
    taints,       ///< Those that only linear operations produce are, and floats that are only added to.
    habit,        ///< So are those that have moved so for `habit_iterations`.
    appearances,  ///< All are.
  };

  /// Finds those registers, from the last three observations. Returns false if one that seemed linear is not: it then
  /// counts as irregular, and what depends on it shows that after one more iteration.
  bool find_steps(const Mask& mask, Trust trust);
  /// Tells whether one of the others can steer and follows from no data, as a counter that wraps does. A skip would
  /// leave it with a wrong value.
  [[nodiscard]] bool has_irregular_counter() const;
  [[nodiscard]] bool has_real_counter() const;
  /// Tells whether every register that steers moves in equal steps.
  [[nodiscard]] bool steers_evenly() const;
  /// Marks the steering registers that only some iterations write as not linear. Tells whether there are any.
  bool distrust_conditional();
  /// Tells whether one of the others is used after the loop, which a skip would leave with a wrong value.
  [[nodiscard]] bool has_irregular_result() const;
  /// Moves those registers on by a number of iterations for each thread, after `done` of them. Floats that step evenly
  /// move too, and sums at their mean rate so far. The others keep their values.
  void advance(const Mask& mask, const std::vector<i64>& iterations, i64 done);
  /// Gives a scout the `needed` registers as they will be a number of iterations on: for each seat, its block's first
  /// index. Those that cannot be foreseen are marked as stale.
  void project(Machine& scout, std::span<const Seat> seats, const SlotSet& needed, i64 done) const;

 private:
  struct Course {
    Carried where;
    const Course* low_word = nullptr;
    std::array<const Course*, 2> double_words{};  ///< If it is half of a double, these are the low and the high one.
    std::array<Value, 3> seen{};                  ///< The latest comes last.
    std::array<Value, 2> step{};                  ///< These are the values before and after one step.
    Value initial{};
    bool even = false;
    bool even_as_real = false;
    bool has_fallen = false;  ///< A ring buffer's index does so.
    int surprises = 0;
    i64 equal_steps = 0;               ///< The first thread has lately made so many in a row.
    std::vector<double> real_steps{};  ///< There is one for each thread.

    [[nodiscard]] u64 seen_at(std::size_t age, int thread) const;
    [[nodiscard]] u64 step_of(int thread) const;
    [[nodiscard]] bool is_even(const Mask& mask) const;
    [[nodiscard]] bool is_even_as_real(const Mask& mask) const;
    [[nodiscard]] double real_at(std::size_t age, int thread) const;
    /// Foresees its word some iterations after the last observation, which was made after `done` of them.
    [[nodiscard]] u32 word_after(int thread, i64 iterations, i64 done) const;
  };

  Machine& machine_;
  int axis_;
  bool started_ = false;
  std::vector<Course> courses_;
};

}  // namespace roofcast::sass
