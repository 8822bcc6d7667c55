#include "roofcast/job/timing/walks.hpp"

#include <future>
#include <mutex>

#include "roofcast/base/format.hpp"
#include "roofcast/job/step_writer.hpp"
#include "roofcast/loading/modules.hpp"

namespace roofcast::timing {
namespace {

/// With ever new data, as in a training loop, later launches take the last of these walks.
constexpr std::size_t max_walks_per_launch = 16;

const void* identity(const void* pointer) { return pointer; }

std::string text_of(const KernelStep& step) {
  StepWriter out;
  write_step(out, step);
  return out.text;
}

/// The same for steps that load the same kernel.
std::string kernel_key(const KernelStep& step) {
  if (step.kernel) return formatted("{}", identity(step.kernel.get()));
  return text_of({step.file, step.load});
}

/// The same for steps that are the same launch, wherever its arrays lie.
std::string launch_key(const KernelStep& step) {
  const KernelStep plain{{}, {}, step.launch, step.conditions, step.settings, step.copies, step.link, step.fixed_cache};
  std::string key = kernel_key(step) + text_of(plain);
  for (const Argument& argument : step.launch.args) {
    for (const auto& bytes : argument.contents) key += formatted("{}", identity(bytes.get()));
  }
  if (!step.recorded) return key;
  for (const std::string& bytes : relocated_parameters(*step.recorded)) key += bytes;
  for (const MemoryRegion& region : step.recorded->regions) {
    key += formatted("|{} {} {} {}", region.name, region.texel_bytes, region.pitch_bytes, region.filtered);
    const sass::TensorMap& map = region.tensor_map;
    for (const auto* numbers : {&map.extents, &map.strides_bytes, &map.box}) {
      for (const std::int64_t number : *numbers) key += formatted(" {}", number);
    }
    if (region.handle != 0) key += formatted(" {}", region.range.bytes);
  }
  return key;
}

/// Stands for what is known of the memory that the walk has read.
template <class PiecesIn>
std::size_t contents_key(const std::vector<MemoryRegion>& regions, const std::vector<Reads>& reads,
                         const PiecesIn& pieces_in) {
  std::size_t key = 0;
  for (std::size_t i = 0; i < reads.size(); ++i) {
    const std::int64_t begin = std::max<std::int64_t>(reads[i].begin, 0),
                       end = std::min(reads[i].end, regions[i].range.bytes);
    if (begin >= end) continue;
    const std::uint64_t start = regions[i].range.address;
    for (const Piece& piece : pieces_in(i, MemoryRange{start + begin, end - begin})) {
      if (!piece.is_known()) continue;
      const std::size_t source = piece.data ? std::hash<const void*>{}(piece.data.get()) : piece.word.value_or(0);
      for (const std::size_t part : {i, source, piece.data_address - start, piece.range.address - start,
                                     piece.range.end() - start, static_cast<std::size_t>(piece.writer != Turn::none)})
        key = (key ^ part) * 0x100000001b3 + 1;
    }
  }
  return key;
}

/// What all steps but kernels and library calls do to memory.
void move_data(MemoryState& memory, const JobStep& step, bool with_memsets) {
  if (const auto* copy = std::get_if<CopyStep>(&step.work); copy && copy->direction == CopyDirection::to_device) {
    memory.put({copy->on_device, copy->data, copy->on_device.address, {}, copy->whole && copy->data});
  } else if (const auto* inner = std::get_if<DeviceCopyStep>(&step.work); inner && !inner->word) {
    memory.copy(inner->to, inner->from);
  } else if (inner != nullptr) {
    memory.put({inner->to, nullptr, inner->to.address, with_memsets ? inner->word : std::nullopt});
  } else if (const auto* freed = std::get_if<FreeStep>(&step.work)) {
    memory.forget(freed->range);
  }
}

void write_operands(MemoryState& memory, const CallStep& call, std::int32_t step) {
  const auto operands = library::operands_of(call.call);
  for (std::size_t i = 0; i < std::min(operands.size(), call.addresses.size()); ++i) {
    if (operands[i].written && call.addresses[i] != 0)
      memory.overwrite({call.addresses[i], static_cast<std::int64_t>(operands[i].bytes)}, step);
  }
}

std::int32_t writer_of(const Pieces& pieces) {
  for (const Piece& piece : pieces) {
    if (piece.writer != Turn::none) return piece.writer;
  }
  return Turn::none;
}

}  // namespace

Walks::Form& Walks::form_of(std::int32_t step) {
  step_forms_.resize(job_.steps.size());
  if (step_forms_[step] == nullptr)
    step_forms_[step] = &forms_[launch_key(std::get<KernelStep>(job_.steps[step].work))];
  return *step_forms_[step];
}

Walk& Walks::add_walk(std::int32_t step, const MemoryState& memory) {
  Walk& walk = walks_.emplace_back(Walk{step});
  if (const auto& recorded = std::get<KernelStep>(job_.steps[step].work).recorded) {
    for (const MemoryRegion& region : recorded->regions) walk.snapshot.push_back(memory.within(region.range));
  }
  return walk;
}

void Walks::walk_new(const Progress& progress) {
  std::mutex mutex;
  std::map<std::string, std::shared_future<std::shared_ptr<const Kernel>>> loading;
  const auto kernel_of = [&](const KernelStep& step) {
    if (step.kernel) return step.kernel;
    std::unique_lock lock(mutex);
    auto& slot = loading[kernel_key(step)];
    if (!slot.valid())
      slot = std::async(std::launch::deferred, [&step] { return load_deferred(step.file, step.load); });
    const auto loaded = slot;
    lock.unlock();
    return loaded.get();
  };
  const auto for_each_new = [&](const char* doing, const auto& work) {
    const auto one = [&](std::size_t index) {
      Walk& walk = walks_[walked_ + index];
      try {
        if (walk.failure.empty()) work(walk, std::get<KernelStep>(job_.steps[walk.step].work));
      } catch (const Error& error) {
        walk.failure = error.what();
      }
    };
    for_each_with_progress(walks_.size() - walked_, one, doing, progress);
  };
  for_each_new("reading kernels", [&](Walk& walk, const KernelStep& step) {
    if (!walk.kernel) walk.kernel = kernel_of(step);
  });
  std::vector<const CompiledKernel*> kernels;
  for (std::size_t i = walked_; i < walks_.size(); ++i)
    kernels.push_back(dynamic_cast<const CompiledKernel*>(walks_[i].kernel.get()));
  disassemble_together(kernels, device_.architecture.compute_capability);
  for_each_new("walking launches",
               [&](Walk& walk, const KernelStep& step) { walk_launch(walk, step, walk.kernel, device_); });
  walked_ = walks_.size();
}

const Walk* Walks::walk_at(std::int32_t step, bool exact) {
  Form& form = form_of(step);
  const Walk& first = *form.first;
  const auto& recorded = std::get<KernelStep>(job_.steps[step].work).recorded;
  if (!recorded || !first.scenario) return &first;
  const auto for_written = [&](const auto& action) {
    for (const Array& array : first.arrays) {
      if (array.written_bytes == 0) continue;
      const MemoryRange& region = recorded->regions[array.region].range;
      action(MemoryRange{region.address + array.written_offset_bytes,
                         std::min(array.written_bytes, region.bytes - array.written_offset_bytes)});
    }
  };
  if (!exact) {
    for_written([&](const MemoryRange& range) { memory_.overwrite(range, step); });
    return &first;
  }
  if (form.by_contents.empty()) {
    const auto& regions = std::get<KernelStep>(job_.steps[first.step].work).recorded->regions;
    const auto in_snapshot = [&](std::size_t i, const MemoryRange& range) {
      return pieces_within(first.snapshot[i], range);
    };
    form.latest = form.by_contents[contents_key(regions, first.reads, in_snapshot)] = &first;
  }
  // Blocks that wait for each other's flags would wait for ever on those that a memset has cleared.
  for_written([&](const MemoryRange& range) { memory_.overwrite_words(range, step); });
  const auto in_memory = [&](std::size_t /*region*/, const MemoryRange& range) { return memory_.within(range); };
  const std::size_t key = contents_key(recorded->regions, first.reads, in_memory);
  if (const auto found = form.by_contents.find(key); found != form.by_contents.end()) {
    form.latest = found->second;
  } else if (form.by_contents.size() < max_walks_per_launch) {
    Walk& added = add_walk(step, memory_);
    added.kernel = first.kernel;
    form.latest = form.by_contents[key] = &added;
  }
  for_written([&](const MemoryRange& range) { memory_.overwrite(range, step); });
  return form.latest;
}

/// A warm-up repeats the launches that count, but for a seed or the place of an array. Returns which steps have
/// borrowed.
std::vector<bool> Walks::lend_forms(std::span<const Turn> turns) {
  std::vector<bool> counted(job_.steps.size()), borrows(job_.steps.size());
  for (const Turn& turn : turns) {
    if (turn.step != Turn::none && turn.times > 0) counted[turn.step] = true;
  }
  step_forms_.resize(job_.steps.size());
  std::map<std::string, std::int32_t> lenders;
  for (const bool lending : {true, false}) {
    for (std::int32_t i = 0; i < std::ssize(job_.steps); ++i) {
      const auto* step = std::get_if<KernelStep>(&job_.steps[i].work);
      if (step == nullptr || !step->recorded || counted[i] != lending) continue;
      std::string key = kernel_key(*step) + text_of({.launch = step->launch});
      for (const MemoryRegion& region : step->recorded->regions) key += region.name;
      if (lending) {
        lenders.try_emplace(key, i);
      } else if (lenders.contains(key) && step_forms_[i] == nullptr) {
        step_forms_[i] = &form_of(lenders[key]);
        borrows[i] = true;
      }
    }
  }
  return borrows;
}

std::vector<const Walk*> Walks::follow(std::span<const Turn> turns, Care care, const Progress& progress) {
  const std::vector<bool> borrows = care == Care::all_turns ? std::vector<bool>() : lend_forms(turns);
  for (const Turn& turn : turns) {
    if (turn.step == Turn::none) continue;
    const JobStep& step = job_.steps[turn.step];
    move_data(copied_in_, step, false);
    if (!borrows.empty() && borrows[turn.step]) continue;
    if (std::holds_alternative<KernelStep>(step.work) && form_of(turn.step).first == nullptr)
      form_of(turn.step).first = &add_walk(turn.step, copied_in_);
  }
  walk_new(progress);

  std::vector<const Walk*> walks(turns.size());
  writers_.assign(turns.size(), Turn::none);
  for (std::size_t i = 0; i < turns.size(); ++i) {
    if (turns[i].step == Turn::none) continue;
    const JobStep& step = job_.steps[turns[i].step];
    move_data(memory_, step, true);
    if (std::holds_alternative<KernelStep>(step.work))
      walks[i] = walk_at(turns[i].step, care == Care::all_turns || turns[i].times > 0);
    if (const auto* call = std::get_if<CallStep>(&step.work)) write_operands(memory_, *call, turns[i].step);
    if (const auto* copy = std::get_if<CopyStep>(&step.work); copy && copy->direction == CopyDirection::to_host)
      writers_[i] = writer_of(memory_.within(copy->on_device));
  }
  walk_new(progress);
  return walks;
}

}  // namespace roofcast::timing
