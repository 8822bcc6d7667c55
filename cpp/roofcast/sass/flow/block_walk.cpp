#include "roofcast/sass/flow/block_walk.hpp"

#include <algorithm>
#include <cassert>
#include <optional>

#include "roofcast/base/format.hpp"
#include "roofcast/sass/decode/windows.hpp"
#include "roofcast/sass/flow/loop_walk.hpp"

namespace roofcast::sass {
namespace {

constexpr int max_call_depth = 32;
constexpr Effort basic_block_effort = 200;

/// Runs one call of a function. All threads advance together through its nodes, in their order, so threads that part at
/// a branch meet again at the first node that both sides reach.
class Call {
 public:
  /// `kept` holds the variables that threads outside the call still need.
  Call(Machine& machine, const Function& function, const SlotSet& kept, int depth)
      : machine_(machine),
        kernel_(machine.world.kernel),
        function_(function),
        kept_outside_(kept),
        depth_(depth),
        waiting_(function.nodes.size()) {}

  /// Returns the threads that return.
  Mask run(const Mask& mask) {
    send(0, mask);
    run_nodes(0, static_cast<int>(function_.nodes.size()), -1);
    assert(occupied_.empty() && loops_.empty());
    return returned_;
  }

  IterationRun run_once(int loop, const Mask& mask) {
    OpenLoop body(*this, loop);
    send(body.code.begin, mask);
    const Taint exits = body.iterate(false);
    return {body.threads(), exits};
  }

 private:
  class OpenLoop final : public LoopBody {
   public:
    OpenLoop(Call& call, int loop) : LoopBody(call.function_, loop), call_(call) { call_.loops_.push_back(this); }
    ~OpenLoop() override { call_.loops_.pop_back(); }

    [[nodiscard]] const Mask& threads() const override { return call_.waiting_[code.begin]; }
    [[nodiscard]] bool unfinished() const override { return call_.any_waiting(code.begin, code.end); }
    [[nodiscard]] const Instruction& closing() const override {
      return call_.kernel_.last_of(call_.function_.nodes[code.end - 1]);
    }
    [[nodiscard]] bool holds(int node) const { return node >= code.begin && node < code.end; }

    Taint iterate(bool leave) override {
      exits = 0;
      leaving = leave;
      call_.run_nodes(code.begin, code.end, index);
      if (leave) call_.take(code.begin);
      return exits;
    }

    Taint exits = 0;
    bool leaving = false;

   private:
    Call& call_;
  };

  [[nodiscard]] bool any_waiting(int begin, int end) const {
    return std::any_of(occupied_.begin(), occupied_.end(), [&](int node) { return node >= begin && node < end; });
  }

  void send(int node, const Mask& mask) {
    if (node < 0 || !mask.any()) return;
    if (!waiting_[node].any()) occupied_.push_back(node);
    waiting_[node].add(mask);
  }

  Mask take(int node) {
    std::erase(occupied_, node);
    return std::exchange(waiting_[node], {});
  }

  void run_nodes(int begin, int end, int own_loop) {
    for (int node = begin; node < end;) {
      const int loop = function_.nodes[node].loop;
      if (loop < 0 || loop == own_loop) {
        if (waiting_[node].any()) run_node(function_.nodes[node], take(node));
        ++node;
        continue;
      }
      if (any_waiting(node, function_.loops[loop].end)) {
        OpenLoop body(*this, loop);
        (machine_.tally == nullptr ? walk_loop : scout_loop)(machine_, body);
      }
      node = function_.loops[loop].end;
    }
  }

  [[nodiscard]] const SlotSet& live_at(int node) const {
    return kernel_.basic_blocks[function_.nodes[node].basic_block].live;
  }

  [[nodiscard]] SlotSet kept_for_others() const {
    SlotSet kept = kept_outside_;
    for (const int node : occupied_) kept |= live_at(node);
    return kept;
  }

  void run_node(const Node& node, const Mask& mask) {
    const BasicBlock& basic_block = kernel_.basic_blocks[node.basic_block];
    const Instruction& last = kernel_.last_of(node);
    machine_.listener().on_basic_block(machine_, node.basic_block, mask);
    machine_.world.effort += basic_block_effort;
    const SlotSet kept = kept_for_others();
    const Mask* passed = &mask;
    for (const int index : basic_block.evaluated) passed = &machine_.execute(index, mask, kept);
    machine_.end_basic_block();
    if (last.exit == Exit::onward) {
      send(node.next, mask);
      return;
    }
    const Mask taken = decide(node, last, mask, *passed);
    assert(!taken.without(mask).any());
    machine_.listener().on_exit(machine_, mask, taken);
    send(node.next, mask.without(taken));
    if (taken.any()) leave(node, last, taken);
  }

  static bool is_conditional(const Instruction& last) { return last.guard != no_slot || last.condition != no_slot; }

  /// Tells whether all threads that come to a node go straight on to a trap or a failed assertion.
  [[nodiscard]] bool aborts(int index) const {
    constexpr int farthest_nodes = 8;
    for (int step = 0; step < farthest_nodes && index >= 0; ++step) {
      const Node& node = function_.nodes[index];
      const Instruction& last = kernel_.last_of(node);
      if (last.exit != Exit::onward && is_conditional(last)) return false;
      if (last.traps) return true;
      index = last.exit == Exit::branch ? node.targets[0] : node.next;
    }
    return false;
  }

  /// Returns the threads that take a basic block's exit.
  Mask decide(const Node& node, const Instruction& last, const Mask& mask, const Mask& passed) {
    Taint from = 0;
    for (const Slot slot : {last.guard, last.condition}) from |= slot == no_slot ? 0 : machine_[slot].taint;
    if (last.destination.low != no_slot) from |= taint::non_affine(machine_[last.destination.low].taint);
    Mask taken = last.condition == no_slot || !passed.any() ? passed : machine_[last.condition].where(true, passed);
    // A guess is no evidence that the real values fail a check, so it passes and steers nothing.
    if ((from & machine_.world.memory.guessed_sources()) != 0) {
      if (last.traps || (last.exit == Exit::branch && aborts(node.targets[0]))) return {};
      if (last.exit != Exit::table && node.next >= 0 && is_conditional(last) && aborts(node.next)) return mask;
    }
    const bool ends = last.exit == Exit::end || last.exit == Exit::give_back;
    Taint left_loops = 0;
    std::optional<bool> must_take;
    for (OpenLoop* loop : loops_) {
      if (!(ends || last.exit == Exit::branch) || node.next < 0 || last.traps) break;
      const bool stays_if_taken = !ends && loop->holds(node.targets[0]);
      if (stays_if_taken == loop->holds(node.next)) continue;
      loop->exits |= from;
      left_loops |= loop->axis;
      if (loop->leaving) must_take = !stays_if_taken;
    }
    const int instruction = kernel_.basic_blocks[node.basic_block].end - 1;
    machine_.listener().on_decision(machine_, instruction, from, taken, mask, left_loops);
    if (machine_.tally == nullptr) {
      machine_.world.branchings[node.basic_block].add(from, mask, taken);
    } else if (machine_.tally->forced.id == instruction && !must_take) {
      must_take = machine_.tally->forced.holds;
    }
    return !must_take ? taken : *must_take ? mask : Mask{};
  }

  void leave(const Node& node, const Instruction& last, const Mask& taken) {
    switch (last.exit) {
      case Exit::branch:
        return send(node.targets[0], taken);
      case Exit::give_back:
        return returned_.add(taken);
      case Exit::call:
        return call(node, kernel_.function_at(last.targets[0]), taken);
      case Exit::call_external:
        return skip_call(node, last.callee, taken);
      case Exit::table:
      case Exit::call_register:
        return leave_by_value(node, last, taken);
      default:
        if (last.traps) fail_launch("A trap", node, taken);
        return;
    }
  }

  void leave_by_value(const Node& node, const Instruction& last, const Mask& taken) {
    std::map<u64, Mask> by_destination;
    taken.for_each([&](int thread) {
      by_destination[joined_words(machine_[last.destination.low], machine_[last.destination.high], thread)].add(thread);
    });
    machine_.world.effort += 10 * Effort{taken.count()};
    for (const auto& [destination, mask] : by_destination) {
      const auto lies_there = [&, at = destination](int index) {
        return kernel_.instructions[index].address == at || start_of(code_region) + index == at;
      };
      if (last.exit == Exit::table) {
        const auto found = std::find_if(last.targets.begin(), last.targets.end(), lies_there);
        send(node.targets[found == last.targets.end() ? 0 : found - last.targets.begin()], mask);
        continue;
      }
      const auto found = std::find_if(kernel_.functions.begin() + 1, kernel_.functions.end(),
                                      [&](const Function& each) { return lies_there(each.entry); });
      if (found == kernel_.functions.end()) {
        skip_call(node, machine_.world.memory.external_function(destination), mask);
      } else {
        call(node, static_cast<int>(found - kernel_.functions.begin()), mask);
      }
    }
  }

  void fail_launch(std::string_view cause, const Node& node, const Mask& mask) {
    if (machine_.tally != nullptr) machine_.tally->doubt(mask);  // A real run then follows, however few they are.
    machine_.warn(
        formatted("{} {} would abort the launch, and the work after it is not counted; check the launch's "
                  "shape, the arguments and their contents.",
                  cause, machine_.world.place_of(kernel_.last_of(node))));
  }

  void skip_call(const Node& node, std::string_view name, const Mask& mask) {
    if (name == "__assertfail") return fail_launch("An assertion that fails", node, mask);
    machine_.warn(name.empty() ? formatted("The call through a pointer {} could not be followed, and its work is not "
                                           "counted; call the function directly.",
                                           machine_.world.place_of(kernel_.last_of(node)))
                               : formatted("The kernel calls {}, whose code is elsewhere, and its work is not counted; "
                                           "load the linked binary, or leave the call out.",
                                           name));
    send(node.next, mask);
  }

  void call(const Node& node, int callee, const Mask& mask) {
    if (depth_ >= max_call_depth || is_exhausted(machine_)) {
      machine_.warn(
          formatted("The calls {} go too deep or on too long to follow, and were cut off, so the time is too "
                    "low; predict a smaller input, and scale its time.",
                    machine_.world.place_of(kernel_.last_of(node))));
      send(node.next, mask);
      return;
    }
    const Function& function = kernel_.functions[callee];
    SlotSet kept = kept_for_others();
    if (node.next >= 0) kept |= live_at(node.next);  // The threads that return first need them.
    machine_.world.effort += 10 * std::ssize(function.nodes);
    send(node.next, Call(machine_, function, kept, depth_ + 1).run(mask));
  }

  Machine& machine_;
  const DecodedKernel& kernel_;
  const Function& function_;
  SlotSet kept_outside_;
  int depth_;
  std::vector<Mask> waiting_;  ///< There is one for each node.
  std::vector<int> occupied_;  ///< Threads wait at these nodes.
  std::vector<OpenLoop*> loops_;
  Mask returned_;
};

}  // namespace

void run_kernel(Machine& machine) { Call(machine, machine.world.kernel.functions[0], {}, 0).run(machine.all_threads); }

IterationRun run_iteration(Machine& machine, const Function& function, int loop, const Mask& mask) {
  return Call(machine, function, {}, 0).run_once(loop, mask);
}

}  // namespace roofcast::sass
