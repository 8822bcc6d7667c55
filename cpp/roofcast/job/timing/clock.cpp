#include "roofcast/job/timing/clock.hpp"

#include <algorithm>
#include <cassert>

#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"

namespace roofcast::timing {
namespace {

bool names_buffer(const Launch& launch, const std::string& name) {
  return std::any_of(launch.args.begin(), launch.args.end(), [&](const Argument& argument) {
    std::string text = '{' + argument.text;
    std::erase(text, ' ');
    return contains(text, '{' + name + '=') || contains(text, ',' + name + '=');
  });
}

[[noreturn]] void fail_in(const Job& job, std::int32_t step, std::string_view message) {
  if (job.steps[step].line == 0) fail("step {} of {}: {}", step + 1, job.path, message);
  fail("{}:{}: {}", job.path, job.steps[step].line, message);
}

}  // namespace

Demand demand_of(const Turn& turn, const Cost* cost) {
  if (cost == nullptr) return {};
  const double gap_seconds = std::max(cost->seconds - cost->duration_seconds, 0.0);
  const double seconds = cost->seconds * static_cast<double>(std::max<std::int64_t>(turn.times, 1)) - gap_seconds;
  // A dependent launch also sets itself up early. On an H200, 0.36 us were left of the 0.6 us in a kernel's duration.
  constexpr double early_set_up_seconds = 0.24e-6;
  const double early_seconds = turn.dependent ? std::min(early_set_up_seconds, seconds / 2) : 0;
  return {seconds - early_seconds, gap_seconds, cost->engine, cost->shares};
}

/// The addresses lie far above any real one, and far apart.
std::uint64_t JobClock::address_named(const std::string& name) {
  const std::uint64_t next = (std::uint64_t{1} << 60) + (named_addresses_.size() << 40);
  return named_addresses_.try_emplace(name, next).first->second;
}

/// Outside a recording, steps share the buffers that their arguments give the same name.
std::vector<std::uint64_t> JobClock::addresses_of(std::int32_t step, const Walk& walk) {
  const auto& kernel = std::get<KernelStep>(job_.steps[step].work);
  std::vector<std::uint64_t> addresses(walk.arrays.size());
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    const std::string& name = walk.scenario->workload.buffers[i].name;
    if (const Array& array = walk.arrays[i]; array.region >= 0 && array.region < std::ssize(kernel.recorded->regions)) {
      addresses[i] = kernel.recorded->regions[array.region].range.address + array.offset_bytes;
    } else if (kernel.recorded) {
      addresses[i] = address_named(kernel.file + name);
    } else {
      addresses[i] = address_named(names_buffer(kernel.launch, name) ? name : formatted("{} {}", step, i));
    }
  }
  return addresses;
}

const Cost& JobClock::cost_of(std::int32_t step, const Walk* walk, bool exact) {
  std::optional<L2Contents> l2;
  if (walk == nullptr) {
    auto [footprints, addresses] = touched_by(job_.steps[step], device_);
    for (std::size_t i = 0; i < addresses.size(); ++i) {
      if (addresses[i] == 0) addresses[i] = address_named(formatted("{} {}", step, i));
    }
    l2 = l2_.pass(footprints, addresses);
  } else if (walk->scenario) {
    l2 = l2_.pass(walk->footprints, addresses_of(step, *walk));
    const auto& kernel = std::get<KernelStep>(job_.steps[step].work);
    if (!exact || kernel.fixed_cache || kernel.conditions.cache == CacheState::cold) l2.reset();
  } else if (!job_.program) {
    fail_in(job_, step, walk->failure);
  }
  const Cost*& known = known_costs_[{walk, walk == nullptr ? step : Turn::none, l2}];
  if (known == nullptr) known = &costs_.emplace_back(Cost{step, walk, std::move(l2)});
  return *known;
}

void JobClock::time_new(const Progress& progress) {
  const auto time_one = [&](std::size_t index) {
    Cost& cost = costs_[timed_ + index];
    try {
      time_step(cost, job_.steps[cost.step], device_);
    } catch (const Error& error) {
      fail_in(job_, cost.step, error.what());
    }
  };
  for_each_with_progress(costs_.size() - timed_, time_one, "timing steps", progress);
  timed_ = costs_.size();
}

void JobClock::follow(std::span<const Turn> order, Care care, const Progress& progress) {
  const std::size_t first = turns_.size();
  assert(first <= order.size() && first == times().size() && "the order only grows");
  const auto added = order.subspan(first);
  if (added.empty()) return;
  const std::vector<const Walk*> walks = walks_.follow(added, care, progress);
  for (std::size_t i = 0; i < added.size(); ++i) {
    const bool exact = care == Care::all_turns || added[i].times > 0;
    const Cost* cost = added[i].step == Turn::none ? nullptr : &cost_of(added[i].step, walks[i], exact);
    turns_.push_back({cost});
  }
  time_new(progress);
  for (std::size_t i = first; i < order.size(); ++i)
    turns_[i].end_seconds = schedule_.add(order[i], demand_of(order[i], turns_[i].cost)).end_seconds;
}

std::vector<Demand> JobClock::demands(std::span<const Turn> order) const {
  assert(order.size() == turns_.size());
  std::vector<Demand> demands(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) demands[i] = demand_of(order[i], turns_[i].cost);
  return demands;
}

std::vector<Turn> rounds_of(const Job& job) {
  std::vector<Turn> order;
  for (std::int32_t i = 0; i < std::ssize(job.steps); ++i) order.push_back({.step = i, .times = 0});
  for (std::int64_t done = 0, rounds = 1;; done += rounds, rounds = done) {
    const std::size_t before = order.size();
    for (std::int32_t i = 0; i < std::ssize(job.steps); ++i) {
      if (job.steps[i].repeat > done)
        order.push_back({.step = i, .times = std::min(rounds, job.steps[i].repeat - done)});
    }
    if (order.size() == before) return order;
  }
}

}  // namespace roofcast::timing
