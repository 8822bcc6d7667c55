#include <algorithm>
#include <bit>
#include <cmath>

#include "roofcast/advice/edits.hpp"
#include "roofcast/advice/remedy.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/base/units.hpp"
#include "roofcast/workload/program.hpp"

namespace roofcast::advice {
namespace {

constexpr double most_divergent_share = 0.8;  // This is a share of a warp's lanes.

struct DivergentPath {
  double saved_instructions = 0;
  double lanes = 0;
  int site = -1;
};

/// Gives each divergent path to as few warps as hold its threads. Paths that follow each other get different warps.
class PathPacker {
 public:
  PathPacker(BlockClass& block, const Workload& workload)
      : block_(block),
        iterations_(iterations_of(block)),
        costs_(access_costs(block)),
        warps_(workload.warps_per_block()),
        full_lanes_(static_cast<double>(workload.block.count()) / warps_) {}

  /// Returns the path that saves most.
  DivergentPath pack() {
    DivergentPath worst;
    for (std::size_t begin = 0; begin < block_.operations.size();) {
      if (!is_divergent(block_.operations[begin])) {
        next_warp_ = 0;
        ++begin;
        continue;
      }
      const std::size_t end = end_of_path(begin);
      const DivergentPath path = pack(begin, end);
      if (path.saved_instructions > worst.saved_instructions) worst = path;
      begin = end;
    }
    return worst;
  }

 private:
  [[nodiscard]] bool is_divergent(const Operation& operation) const {
    return operation.active_lanes <= most_divergent_share * full_lanes_ && operation.control != Control::barrier;
  }

  [[nodiscard]] std::size_t end_of_path(std::size_t begin) const {
    const auto& operations = block_.operations;
    std::size_t end = begin + 1;
    while (end < operations.size() && is_divergent(operations[end]) &&
           operations[end].warp_mask == operations[begin].warp_mask &&
           operations[end - 1].control != Control::taken_branch) {
      ++end;
    }
    return end;
  }

  /// Predicated code is issued by whole warps that have no active lane. Its accesses show which warps do have some.
  [[nodiscard]] bool is_packed_already(std::size_t begin, std::size_t end, int warps) const {
    double most_requests = 0;
    for (std::size_t i = begin; i < end; ++i) {
      const int access = block_.operations[i].access;
      if (access >= 0) most_requests = std::max(most_requests, costs_[access].requests);
    }
    return most_requests > 0 && most_requests <= warps;
  }

  std::uint32_t take_warps(int count) {
    std::uint32_t mask = 0;
    for (; count > 0; --count) mask |= 1U << (next_warp_++ % warps_);
    return mask;
  }

  DivergentPath pack(std::size_t begin, std::size_t end) {
    DivergentPath path{.site = block_.operations[begin].site};
    for (std::size_t i = begin; i < end; ++i)
      path.lanes = std::max<double>(path.lanes, block_.operations[i].active_lanes);
    const int before = warps_executing(block_.operations[begin], warps_);
    const int after = static_cast<int>(std::ceil(before * path.lanes / full_lanes_));
    if (after == 0 || after >= before || is_packed_already(begin, end, after)) return {};

    const std::uint32_t mask = take_warps(after);
    double most_executions = 0;
    for (std::size_t i = begin; i < end; ++i) {
      Operation& operation = block_.operations[i];
      const double executions = block_.blocks * iterations_[i] * operation.count;
      if (executions > most_executions) path.site = operation.site;
      most_executions = std::max(most_executions, executions);
      path.saved_instructions += executions * (before - after);
      operation.warp_mask = mask;
      operation.active_lanes *= static_cast<float>(before) / static_cast<float>(after);
      if (operation.access >= 0) pack_lanes(block_.accesses[operation.access]);
    }
    return path;
  }

  /// Global data stays where it is, and costs the same sectors.
  void pack_lanes(Access& access) {
    if (access.space != Space::shared || access.matrix) return;
    change_addresses(block_, access, [&](Pattern addresses) {
      std::stable_partition(addresses.begin(), addresses.end(), [](auto address) { return address != inactive_lane; });
      return consecutive(std::move(addresses), access.width_bytes);
    });
  }

  BlockClass& block_;
  std::vector<double> iterations_;
  std::vector<AccessCost> costs_;
  int warps_;
  double full_lanes_;
  int next_warp_ = 0;
};

}  // namespace

std::optional<Proposal> divergence(const Baseline& baseline) {
  if (has_warp_roles(baseline.workload)) return std::nullopt;
  Workload fixed = baseline.workload;
  DivergentPath worst;
  for (BlockClass& block : fixed.classes) {
    const DivergentPath path = PathPacker(block, fixed).pack();
    if (path.saved_instructions > worst.saved_instructions) worst = path;
  }
  if (worst.saved_instructions == 0) return std::nullopt;
  return Proposal{baseline.seconds_of(std::move(fixed)),
                  formatted("Give neighbouring threads the same path, by branching on the warp's index or by sorting "
                            "the work: only {} of a warp's 32 lanes run this code.",
                            format_number(worst.lanes)),
                  worst.site};
}

}  // namespace roofcast::advice
