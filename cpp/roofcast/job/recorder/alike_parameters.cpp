#include "roofcast/job/recorder/alike_parameters.hpp"

#include <algorithm>
#include <cstring>

#include "roofcast/base/hash.hpp"

namespace roofcast::recorder {
namespace {

/// So many variants of a launch are simply walked.
constexpr int uncompared_variants = 2;
constexpr std::size_t most_known_parameters = 50'000;
constexpr std::size_t most_compared_parameters = 16;

bool leads_to(std::uint64_t value, const MemoryRegion& region) {
  return region.handle != 0 ? region.handle == value : value >= region.range.address && value <= region.range.end();
}

/// Calls `visit` with the parameter and the offset of each pointer or handle.
template <class Visit>
void for_each_pointer(const std::vector<std::string>& parameters, const std::vector<MemoryRegion>& regions,
                      const Visit& visit) {
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    for_each_word(parameters[index], [&](std::size_t offset, std::uint64_t value) {
      if (std::ranges::any_of(regions, [&](const MemoryRegion& region) { return leads_to(value, region); }))
        visit(index, offset);
    });
  }
}

}  // namespace

AlikeParameters::Parameters AlikeParameters::executing_alike(const LaunchCall& call, const Parameters& numbers,
                                                             values::KernelWork& work) {
  const execution::Demands& accessing =
      work.executable().demands({.all_addresses = true, .unobserved = work.dead_accesses()});
  if (!accessing.executable) return numbers;

  const auto [place, added] = by_accesses_.try_emplace(hash_integers(
      call.shape_key(), steering_key(*numbers, call.kernel->parameter_offsets_bytes, accessing.parameters)));
  auto& known = place->second;
  const std::optional<ExecutedCounts> counts = added ? std::nullopt : sampled_counts(work, *call.arguments);
  if (!counts) return numbers;
  const auto alike = std::ranges::find_if(known, [&](const auto& each) { return each.first.agrees_with(*counts); });
  if (alike != known.end()) return alike->second;
  if (known.size() < most_compared_parameters) known.emplace_back(*counts, numbers);
  return numbers;
}

std::vector<std::string> AlikeParameters::unified(const LaunchCall& call, const std::vector<MemoryRegion>& regions,
                                                  const sass::Steering& steering,
                                                  const std::function<values::KernelWork*()>& work) {
  if (by_steering_.size() > most_known_parameters) by_steering_.clear(), by_accesses_.clear();
  const std::vector<std::string> own = call.parameters();
  auto numbers = std::make_shared<std::vector<std::string>>(own);
  // All pointers become one mark, so that a null one still differs from them.
  for_each_pointer(own, regions, [&](std::size_t index, std::size_t offset) {
    (*numbers)[index].replace(offset, sizeof(std::uint64_t), sizeof(std::uint64_t), '\x7f');
  });

  Parameters& lent = by_steering_[hash_integers(
      call.shape_key(), steering_key(*numbers, call.kernel->parameter_offsets_bytes, steering.parameters))];
  if (!lent) {
    values::KernelWork* runnable = ++variants_[call.shape_key()] > uncompared_variants ? work() : nullptr;
    lent = runnable == nullptr ? numbers : executing_alike(call, numbers, *runnable);
  }
  std::vector<std::string> parameters = *lent;
  for_each_pointer(own, regions, [&](std::size_t index, std::size_t offset) {
    parameters[index].replace(offset, sizeof(std::uint64_t), own[index], offset, sizeof(std::uint64_t));
  });
  return parameters;
}

}  // namespace roofcast::recorder
