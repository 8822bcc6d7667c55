#include <algorithm>

#include "roofcast/advice/edits.hpp"
#include "roofcast/advice/remedy.hpp"
#include "roofcast/base/format.hpp"

namespace roofcast::advice {
namespace {

/// A loop that adds by compare-and-swap has no more instructions than this, even for halves.
constexpr int longest_swap_loop = 24;

/// The compiler's own loop for a float in shared memory is what atomicAdd gives already.
bool adds_by_swapping(const MemoryUse& use) {
  if (use.access->space != Space::global || use.access->atomic != Atomic::retrying) return false;
  const auto end = use.block->operations.begin() + use.operation_index;
  return std::any_of(end - std::min(use.operation_index, longest_swap_loop), end,
                     [&](const Operation& operation) { return operation.idiom == Idiom::float_add; });
}

bool at_one_place(const MemoryUse& left, const MemoryUse& right) {
  return left.block == right.block && left.access->buffer == right.access->buffer &&
         left.access->first.base_bytes == right.access->first.base_bytes;
}

/// The loop that retries is the innermost around the swap, if the address stands still in it.
void run_once(BlockClass& block, const MemoryUse& swap) {
  Loop* innermost = nullptr;
  std::size_t depth = 0;
  for (Loop& loop : block.loops) {
    if (loop.begin > swap.operation_index || swap.operation_index >= loop.end) continue;
    innermost = &loop;
    ++depth;
  }
  if (innermost == nullptr) return;
  const auto begin = block.operations.begin();
  const bool only_swaps = std::count_if(begin + innermost->begin, begin + innermost->end,
                                        [](const Operation& operation) { return operation.access >= 0; }) == 1;
  const auto& strides = swap.access->loop_strides_bytes;
  if (only_swaps && (strides.size() < depth || strides[depth - 1] == 0)) innermost->trips = 1;
}

}  // namespace

std::optional<Proposal> swap_loop(const Baseline& baseline) {
  const MemoryUses swaps = baseline.uses([&](const MemoryUse& use) { return adds_by_swapping(use); });
  if (swaps.empty()) return std::nullopt;
  Workload fixed = baseline.workload;
  for (const MemoryUse& use : baseline.uses(Space::global)) {
    const auto first =
        std::find_if(swaps.begin(), swaps.end(), [&](const MemoryUse& swap) { return at_one_place(swap, use); });
    if (first == swaps.end() || use.access->direction == Direction::store) continue;
    if (first->operation != use.operation) {  // It first reads the old value, or is a later round.
      remove(use.operation_in(fixed));
      continue;
    }
    use.access_in(fixed).atomic = Atomic::floating;
    use.operation_in(fixed).signals = no_token;
    use.operation_in(fixed).count = std::min(use.operation->count, 1.0F);
    run_once(use.block_in(fixed), use);
  }
  const MemoryUse& worst = costliest(swaps, [](const AccessCost& cost) { return cost.atomic_passes; });
  return Proposal{
      baseline.seconds_of(std::move(fixed), Keeps::bytes),
      formatted("Replace the compare-and-swap loop with atomicAdd: {} waits for each answer, and starts again "
                "whenever another thread came first.",
                baseline.name_of(worst)),
      worst.operation->site};
}

}  // namespace roofcast::advice
