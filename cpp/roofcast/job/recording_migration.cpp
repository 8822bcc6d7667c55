#include "roofcast/job/recording_migration.hpp"

#include <algorithm>

#include "roofcast/base/hash.hpp"

namespace roofcast {
namespace {

/// Version 1 kept the arguments, told of a stop only in words, and showed managed memory only by its migrations.
void migrate_run(ProgramRun& run, const std::vector<JobStep>& steps) {
  std::map<std::uint64_t, std::int64_t> managed;
  for (const JobStep& step : steps) {
    const auto* copy = std::get_if<CopyStep>(&step.work);
    if (copy != nullptr && (copy->memory == HostMemory::unified || copy->memory == HostMemory::prefetched))
      managed[copy->on_device.address] = copy->on_device.bytes;
  }
  for (const auto& [address, bytes] : managed)
    run.managed_bytes = std::min(run.managed_bytes + bytes, run.peak_memory_bytes);
  run.command.resize(std::min<std::size_t>(run.command.size(), 1));
  run.stopped = run.ending.starts_with("was stopped") || run.ending == "was interrupted";
  std::erase_if(run.warnings, [&](const std::string& text) { return text.starts_with("The program " + run.ending); });
}

/// Tracks what the host has put into memory. Nothing says what kernels wrote, so this follows the rules of that
/// version: an array that was filled whole keeps its values, and a memset lasts only until the first launch that can
/// reach it.
class CopiedData {
 public:
  void forget(const MemoryRange& range) {
    auto next = copies_.upper_bound(range.address);
    if (next != copies_.begin() && std::prev(next)->second.range.end() > range.address) --next;
    while (next != copies_.end() && next->first < range.end()) {
      const Copy old = next->second;
      next = copies_.erase(next);
      if (old.range.address < range.address)
        put_part(old, {old.range.address, static_cast<std::int64_t>(range.address - old.range.address)},
                 old.range.address);
      if (old.range.end() > range.end())
        put_part(old, {range.end(), static_cast<std::int64_t>(old.range.end() - range.end())}, range.end());
    }
  }

  void put(const MemoryRange& range, const VersionOneSteps::Copied& copied) {
    if (range.bytes > 0) copies_[range.address] = {range, copied};
  }

  void copy(const MemoryRange& to, std::uint64_t from) {
    const std::vector<Copy> copied = within({from, to.bytes});
    forget(to);
    for (const Copy& part : copied) put({part.range.address - from + to.address, part.range.bytes}, part.copied);
  }

  std::vector<KnownBytes> take_contents(const MemoryRegion& region) {
    std::vector<KnownBytes> contents;
    for (const auto& [range, copied] : within(region.range)) {
      const auto offset = static_cast<std::int64_t>(range.address - region.range.address);
      // In an allocator's pool, other data may have lain there for arrays that are long gone.
      if (!copied.whole && !region.variable && std::ranges::count(region.pointers, offset) == 0) continue;
      contents.push_back({offset, range.bytes, copied.data, copied.word});
      if (!copied.data) forget(range);
    }
    return contents;
  }

 private:
  struct Copy {
    MemoryRange range;
    VersionOneSteps::Copied copied;
  };

  Copy part_of(Copy copy, const MemoryRange& range) {
    if (const std::shared_ptr<const HostData> data = copy.copied.data; data && range.bytes < copy.range.bytes) {
      const std::string_view bytes = data->bytes.substr(
          std::min<std::size_t>(range.address - copy.range.address, data->bytes.size()), range.bytes);
      std::shared_ptr<const HostData>& part = parts_[{bytes.data(), bytes.size()}];
      if (!part) part = std::make_shared<HostData>(bytes, data);
      copy.copied.data = part;
    }
    return {range, copy.copied};
  }

  void put_part(const Copy& copy, const MemoryRange& range, std::uint64_t address) {
    copies_[address] = part_of(copy, range);
  }

  std::vector<Copy> within(const MemoryRange& range) {
    std::vector<Copy> found;
    auto next = copies_.upper_bound(range.address);
    for (next = next == copies_.begin() ? next : std::prev(next); next != copies_.end() && next->first < range.end();
         ++next) {
      const std::uint64_t begin = std::max(next->first, range.address),
                          end = std::min(next->second.range.end(), range.end());
      if (begin < end) found.push_back(part_of(next->second, {begin, static_cast<std::int64_t>(end - begin)}));
    }
    return found;
  }

  std::map<std::uint64_t, Copy> copies_;
  std::map<std::pair<const char*, std::size_t>, std::shared_ptr<const HostData>> parts_;
};

}  // namespace

void migrate_from_version_1(Job& job, const VersionOneSteps& steps) {
  if (job.program) migrate_run(*job.program, job.steps);
  CopiedData memory;
  std::map<std::uint64_t, std::int32_t> with_contents;
  for (Turn& turn : job.order) {
    if (turn.step == Turn::none) continue;
    const std::int32_t in_file = std::exchange(turn.step, steps.numbers[turn.step]);
    if (turn.step == Turn::none) {
      memory.forget(steps.ends.at(in_file));
    } else if (const auto* copy = std::get_if<CopyStep>(&job.steps[turn.step].work)) {
      if (copy->direction == CopyDirection::to_device) memory.forget(copy->on_device);
      if (steps.copies.contains(in_file)) memory.put(copy->on_device, steps.copies.at(in_file));
    } else if (const auto* inner = std::get_if<DeviceCopyStep>(&job.steps[turn.step].work)) {
      inner->fills ? (memory.forget(inner->to), memory.put(inner->to, steps.copies.at(in_file)))
                   : memory.copy(inner->to, inner->from);
    } else if (const auto* kernel = std::get_if<KernelStep>(&job.steps[turn.step].work)) {
      RecordedArguments arguments = *kernel->recorded;
      std::uint64_t key = hash_integers(in_file);
      for (MemoryRegion& region : arguments.regions) {
        region.contents = memory.take_contents(region);
        key = hash_integers(key, contents_key(region));
      }
      const auto [place, added] = with_contents.try_emplace(key, static_cast<std::int32_t>(job.steps.size()));
      if (added) {
        JobStep filled = job.steps[turn.step];
        std::get<KernelStep>(filled.work).recorded = std::make_shared<const RecordedArguments>(std::move(arguments));
        job.steps.push_back(std::move(filled));
      }
      turn.step = place->second;
    }
  }
}

}  // namespace roofcast
