#pragma once

#include <deque>
#include <span>
#include <unordered_map>

#include "roofcast/job/progress.hpp"
#include "roofcast/job/timing/arrays.hpp"
#include "roofcast/job/timing/layout.hpp"
#include "roofcast/model/predict.hpp"

namespace roofcast::timing {

/// One walk of a launch. Launches that differ only in where their arrays lie, share it.
struct Walk {
  std::int32_t step = 0;  ///< the first of them

  std::shared_ptr<const Kernel> kernel{};
  std::shared_ptr<Scenario> scenario{};  ///< null until it is walked, and if that fails
  std::string failure{};
  std::vector<std::string> notes{};
  std::vector<Array> arrays{};
  std::vector<Footprint> footprints{};

  bool guesses_data = false;  ///< its addresses or branches depend on guessed values
};

/// Which turns must have their true times. Others only leave their marks on L2, for which a like walk will
/// do.
enum class Care : bool { all_turns, counted_turns };

/// Finds the walk for each turn of a kernel, and walks the new ones on all cores.
class Walks {
 public:
  Walks(const Job& job, const Device& device) : job_(job), device_(device) {}

  /// The walk of each of the turns, which follow those of the last call; null where it is no kernel's.
  std::vector<const Walk*> follow(std::span<const Turn> turns, Care care, const Progress& progress);

 private:
  Walk& walk_of(std::int32_t step);
  void lend_walks(std::span<const Turn> turns);
  void walk_new(const Progress& progress);

  const Job& job_;
  const Device& device_;
  std::deque<Walk> walks_;
  std::size_t walked_ = 0;
  std::unordered_map<std::string, Walk*> by_launch_;
  std::vector<Walk*> by_step_;
};

/// Fills in the rest of a walk that has its step.
void walk_launch(Walk& walk, const KernelStep& step, const std::shared_ptr<const Kernel>& kernel, const Device& device);

}  // namespace roofcast::timing
