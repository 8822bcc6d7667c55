#include "roofcast/job/values/step.hpp"

#include <algorithm>

namespace roofcast::values {
namespace {

/// Returns the ranges of the chosen uses, joined where they overlap, and gives each use the number of its own.
template <class Chosen>
std::vector<MemoryRange> joined_ranges(std::vector<Use>& uses, std::size_t Use::* number, const Chosen& chosen) {
  std::vector<Use*> order;
  for (Use& use : uses) {
    if (chosen(use)) order.push_back(&use);
  }
  std::ranges::sort(order, {}, [](const Use* use) { return use->possible.address; });
  std::vector<MemoryRange> ranges;
  for (Use* use : order) {
    if (ranges.empty() || ranges.back().end() <= use->possible.address) ranges.push_back(use->possible);
    ranges.back() = hull_of(ranges.back(), use->possible);
    use->*number = ranges.size() - 1;
  }
  return ranges;
}

}  // namespace

void Work::lay_out(bool prints) {
  arrays = joined_ranges(uses, &Use::array, [](const Use&) { return true; });
  outputs = joined_ranges(uses, &Use::output, [](const Use& use) { return use.writes; });
  if (prints) outputs.emplace_back();
}

/// A chain of a million steps must not take a million frames of the stack to go away.
Output::~Output() {
  thread_local std::vector<std::pair<std::shared_ptr<Step>, Pieces>>* doomed = nullptr;
  if (doomed != nullptr) {
    doomed->emplace_back(std::move(step), std::move(result));
    return;
  }
  std::vector<std::pair<std::shared_ptr<Step>, Pieces>> queue;
  doomed = &queue;
  step.reset(), result.clear();
  while (!queue.empty()) {
    const auto last = std::move(queue.back());
    queue.pop_back();
  }
  doomed = nullptr;
}

namespace {

/// An output counts only where its step was seen to write.
bool foresees_guess(const Piece& piece, const MemoryRange& read) {
  const MemoryRange part = overlap_of(piece.range, read);
  if (part.bytes == 0 || piece.output() == nullptr) return part.bytes > 0 && !piece.trust.exact();
  const Output& output = **piece.output();
  const MemoryRange own{part.address - piece.shift, part.bytes};
  if (!output.step)
    return std::ranges::any_of(output.result, [&](const Piece& known) {
      return !known.trust.exact() && overlap_of(known.range, own).bytes > 0;
    });
  return output.step->foreseen_guess && std::ranges::any_of(output.step->work->uses, [&](const Use& use) {
           return use.writes && overlap_of(use.sampled, own).bytes > 0;
         });
}

}  // namespace

std::shared_ptr<Step> step_for(std::shared_ptr<Work> work, std::shared_ptr<const std::string> details,
                               const MemoryMap& memory) {
  const auto step = std::make_shared<Step>(Step{std::move(work), std::move(details)});
  thread_local std::uint64_t steps = 0;
  step->number = ++steps;
  step->found.reserve(step->work->arrays.size());
  for (const MemoryRange& array : step->work->arrays) step->found.push_back(memory.within(array));
  for (const Use& use : step->work->uses) {
    if (use.writes) continue;
    for (const Piece& piece : step->found[use.array]) step->foreseen_guess |= foresees_guess(piece, use.sampled);
  }
  return step;
}

std::shared_ptr<Output> submit(const std::shared_ptr<Step>& step, MemoryMap& memory) {
  for (const MemoryRange& range : step->work->outputs) {
    auto output = std::make_shared<Output>(step, step->outputs.size());
    step->outputs.push_back(output);
    if (range.bytes == 0) return output;
    memory.put({range, std::move(output)});
  }
  return nullptr;
}

MemoryRange required_range(const Step& step, std::size_t index) {
  // What a run reads from a hole may have led it astray, so that repeats could go on and on.
  constexpr int most_repeats = 3;
  const Use& use = step.work->uses[index];
  if (step.repeats >= most_repeats) return use.possible;
  MemoryRange range = use.writes ? MemoryRange{} : use.likely;
  if (step.work->strays(index)) range = hull_of(range, use.usual);
  return step.further.empty() ? range : hull_of(range, step.further[index]);
}

void widen_required_range(Step& step, std::size_t use, const MemoryRange& wanted) {
  step.further.resize(step.work->uses.size());
  step.further[use] = hull_of(step.further[use], wanted);
  if (overlap_of(wanted, step.work->uses[use].usual).bytes > 0) step.work->note_straying(use);
}

}  // namespace roofcast::values
