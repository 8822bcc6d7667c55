#include "roofcast/job/recorder/step_table.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "roofcast/base/format.hpp"
#include "roofcast/base/units.hpp"

namespace roofcast::recorder {
namespace {

constexpr std::size_t exact_number_sets = 16;  ///< A family keeps further ones only if no kept one is near.
constexpr std::size_t max_number_sets = 256;
constexpr double near_share = 1.0 / 16;
constexpr std::size_t max_data_versions = 64;  ///< This limit is for one copy.
constexpr std::size_t max_distinct_steps = 50'000;
constexpr std::int64_t max_kept_data_bytes = std::int64_t{1} << 30;
constexpr std::int64_t small_data_bytes = 64 << 10;  ///< Such data is kept even beyond that.

std::size_t hashed(std::size_t seed, std::string_view bytes) {
  return (seed ^ std::hash<std::string_view>{}(bytes)) * 0x9e3779b97f4a7c15 + (seed >> 29);
}

template <class... Numbers>
std::size_t hashed_numbers(std::size_t seed, Numbers... numbers) {
  const std::array<std::uint64_t, sizeof...(numbers)> all{static_cast<std::uint64_t>(numbers)...};
  return hashed(seed, {reinterpret_cast<const char*>(all.data()), sizeof all});
}

/// The largest relative difference between their 32-bit words.
double distance_between(std::string_view first, std::string_view second) {
  double most = 0;
  for (std::size_t at = 0; at < first.size(); at += sizeof(std::int32_t)) {
    std::int32_t a = 0, b = 0;
    first.copy(reinterpret_cast<char*>(&a), sizeof a, at);
    second.copy(reinterpret_cast<char*>(&b), sizeof b, at);
    if (a != b) most = std::max(most, std::abs(1.0 * a - b) / std::max(std::abs(1.0 * a), std::abs(1.0 * b)));
  }
  return most;
}

Launch launch_from(const messages::Launch& launch) {
  Launch result{.grid = launch.grid, .block = launch.block, .dynamic_shared_bytes = launch.dynamic_shared_bytes};
  if (launch.carveout_percent >= 0) result.carveout_percent = launch.carveout_percent;
  if (launch.cluster.count() > 1) result.cluster = launch.cluster;
  return result;
}

}  // namespace

template <class Make>
std::int32_t StepTable::find_or_add(Family& family, std::size_t key, std::size_t most_members, const Make& make) {
  if (const auto found = known_.find(key); found != known_.end()) return family.latest = found->second;
  if (family.latest != Turn::none && (family.members >= most_members || steps_.size() >= max_distinct_steps)) {
    ++likened_;
    return family.latest;
  }
  steps_.push_back({.work = make()});
  ++family.members;
  return family.latest = known_[key] = static_cast<std::int32_t>(steps_.size()) - 1;
}

const std::string& StepTable::kept_numbers(Family& family, std::string numbers) {
  std::vector<std::string>& kept = family.numbers;
  if (const auto same = std::find(kept.begin(), kept.end(), numbers); same != kept.end()) return *same;
  const std::string* nearest = nullptr;
  double least = INFINITY;
  for (auto other = kept.rbegin(); other != kept.rend() && least > near_share; ++other) {
    if (const double distance = distance_between(numbers, *other); distance < least)
      least = distance, nearest = &*other;
  }
  if (nearest == nullptr || kept.size() < exact_number_sets || (least > near_share && kept.size() < max_number_sets))
    return kept.emplace_back(std::move(numbers));
  ++likened_;
  return *nearest;
}

std::int32_t StepTable::launch(const KnownKernel& kernel, int module, const messages::Launch& launch,
                               Submission submission, std::string_view arguments, const AddressBook& addresses) {
  std::size_t key =
      hashed_numbers(0, reinterpret_cast<std::uintptr_t>(&kernel), launch.grid.x, launch.grid.y, launch.grid.z,
                     launch.block.x, launch.block.y, launch.block.z, launch.cluster.x, launch.cluster.y,
                     launch.cluster.z, launch.dynamic_shared_bytes, launch.carveout_percent, submission);
  std::string numbers(arguments);
  std::vector<std::size_t> pointer_places;
  std::size_t start = 0;
  for (const auto& parameter : kernel.parameters) {
    for_each_word(arguments.substr(start, parameter.bytes), [&](std::size_t offset, std::uint64_t value) {
      if (!addresses.is_pointer(value)) return;
      pointer_places.push_back(start + offset);
      numbers.replace(start + offset, sizeof value, sizeof value, '\0');
      key = hashed_numbers(key, start + offset);
    });
    start += parameter.bytes;
  }
  Family& family = families_[key];
  std::string bytes = kept_numbers(family, std::move(numbers));
  for (const std::size_t place : pointer_places) arguments.copy(&bytes[place], sizeof(std::uint64_t), place);

  RecordedArguments recorded;
  start = 0;
  for (const auto& parameter : kernel.parameters)
    recorded.parameters.push_back(bytes.substr(std::exchange(start, start + parameter.bytes), parameter.bytes));
  recorded.regions = addresses.regions_of(recorded.parameters, module);
  key = hashed(key, bytes);
  for (const MemoryRegion& region : recorded.regions)
    key = hashed_numbers(key, region.range.address, region.range.bytes);
  return find_or_add(family, key, SIZE_MAX, [&] {
    return KernelStep{.file = kernel.file,
                      .load = {kernel.symbol},
                      .launch = launch_from(launch),
                      .conditions = {.submission = submission},
                      .kernel = kernel.kernel,
                      .recorded = std::make_shared<const RecordedArguments>(std::move(recorded))};
  });
}

std::shared_ptr<const HostData> StepTable::kept_data(std::string_view data, std::size_t hash) {
  if (const auto found = data_.find(hash); found != data_.end()) return found->second;
  if (std::ssize(data) > small_data_bytes && data_bytes_ + std::ssize(data) > max_kept_data_bytes) return nullptr;
  data_bytes_ += std::ssize(data);
  auto kept = std::make_shared<HostData>();
  kept->bytes = data;
  return data_[hash] = std::move(kept);
}

std::int32_t StepTable::move(const messages::Move& move, std::string_view data, const AddressBook& addresses) {
  const std::size_t kind = hashed_numbers(1, move.to != 0, move.from != 0, move.bytes, move.memory, move.fills);
  const std::size_t place = hashed_numbers(kind, move.to, move.from, move.span_bytes);
  const std::size_t contents = hashed(move.word, data);
  Family& family = families_[steps_.size() < max_distinct_steps || families_.contains(place) ? place : kind];
  return find_or_add(family, hashed_numbers(place, contents), max_data_versions, [&]() -> decltype(JobStep::work) {
    const auto bytes = static_cast<double>(move.bytes);
    const MemoryRange range{move.to != 0 ? move.to : move.from, move.span_bytes};
    if (move.fills) return DeviceCopyStep{bytes, range, 0, move.word};
    if (move.to != 0 && move.from != 0) return DeviceCopyStep{bytes, range, move.from};
    if (move.to == 0) return CopyStep{bytes, CopyDirection::to_host, move.memory, "", range};
    auto kept = data.empty() ? nullptr : kept_data(data, contents);
    if (!kept) dropped_bytes_ += move.bytes;
    return CopyStep{bytes,           CopyDirection::to_device, move.memory, "", range,
                    std::move(kept), addresses.is_whole(range)};
  });
}

std::int32_t StepTable::call(const CallStep& call) {
  std::size_t shape = hashed(hashed_numbers(2, call.conditions.submission), library::kind_of(call.call));
  for (const auto& [name, value] : library::fields_of(call.call)) shape = hashed(hashed(shape, name), value);
  std::size_t key = shape;
  for (const std::uint64_t address : call.addresses) key = hashed_numbers(key, address);
  return find_or_add(families_[shape], key, SIZE_MAX, [&] { return call; });
}

std::int32_t StepTable::free(const MemoryRange& range) {
  const std::size_t key = hashed_numbers(3, range.address, range.bytes);
  if (!known_.contains(key) && steps_.size() >= max_distinct_steps) return Turn::none;
  return find_or_add(families_[0], key, SIZE_MAX, [&] { return FreeStep{range}; });
}

std::vector<std::string> StepTable::assumptions() const {
  std::vector<std::string> sentences;
  if (likened_ > 0) {
    sentences.push_back(formatted(
        "{} launches or copies had ever new arguments or data, and each takes the time of a similar one.", likened_));
  }
  if (dropped_bytes_ > 0) {
    sentences.push_back(formatted("Only {} of copied-in data is kept, so the contents of a further {} are unknown.",
                                  format_bytes(max_kept_data_bytes),
                                  format_bytes(static_cast<double>(dropped_bytes_))));
  }
  return sentences;
}

}  // namespace roofcast::recorder
