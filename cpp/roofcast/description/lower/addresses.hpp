#pragma once

#include <vector>

#include "roofcast/description/lower/activity.hpp"
#include "roofcast/description/lower/runs.hpp"

namespace roofcast::description {

/// Turns the formulas of one block's addresses into patterns and strides.
class AddressBuilder {
 public:
  AddressBuilder(const Plan& plan, Sampler& sampler, BlockState& state, std::vector<Pattern>& patterns)
      : plan_(plan), sampler_(sampler), state_(state), patterns_(patterns) {}

  Access access_of(const Run& run);

 private:
  struct KnownPattern {
    Linear form;
    ThreadMask threads{};
    std::int32_t pattern = 0;
  };

  Placement placement(const Linear& address, const ThreadMask& threads, const Point& point);
  void add_loop_strides(const Linear& address, int loop, Access& access) const;
  void add_samples(const Linear& address, const ThreadMask& threads, int loop, Access& access);

  const Plan& plan_;
  Sampler& sampler_;
  BlockState& state_;
  std::vector<Pattern>& patterns_;
  std::vector<KnownPattern> known_;
};

/// Returns how an address moves with the block, as Access::block_steps.
std::vector<Step> block_steps(const Sampler& sampler, const Linear& address, Dim3 grid);

}  // namespace roofcast::description
