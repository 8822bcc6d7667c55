#include "roofcast/execution/warp.hpp"

#include <algorithm>
#include <cassert>

namespace roofcast::execution {
namespace {

/// A warp gets this share of time, in repetitions of loops. One that may be waiting uses it up faster.
constexpr int quantum_repetitions = 256;
constexpr int polling_repetitions = 64;
constexpr int max_call_depth = 4096;

}  // namespace

Warp::Warp(Core& owner) : core(owner), rows_(owner.setting.plan.rows_bytes / row_bytes) {
  base = reinterpret_cast<std::uintptr_t>(rows_.data());
  for (const auto& [place, word] : core.setting.constants) std::fill_n(row(place), warp_size, word);
  if (core.setting.plan.has_local_memory) local.resize(core.setting.stack_bytes * warp_size);
}

void Warp::start(Block& owner, int number_in_block) {
  using sass::Special;
  const Setting& setting = core.setting;
  const int first_thread = number_in_block * warp_size;
  block = &owner;
  for (const auto& [place, special] : setting.specials) {
    const auto number = static_cast<std::size_t>(special);
    if (special <= Special::thread_z) {
      std::copy_n(&setting.thread_indices[number][first_thread], warp_size, row(place));
    } else if (special == Special::lane) {
      for (u32 lane = 0; lane < warp_size; ++lane) row(place)[lane] = lane;
    } else {
      std::fill_n(row(place), warp_size,
                  special == Special::warp           ? number_in_block
                  : special == Special::cluster_rank ? owner.rank
                                                     : owner.index[number - owner.index.size()]);
    }
  }
  const i64 threads = std::min<i64>(setting.launch.shape.block.count() - first_thread, warp_size);
  paths_.assign(1, {0, ~0U >> (warp_size - threads)});
  quantum_ = quantum_repetitions;
  passed_instructions_ = 0;
}

void Warp::add(const Path& path) {
  if (path.lanes == 0) return;
  const auto goes_later = [&](const Path& other) {
    return std::pair(-other.depth, other.run) >= std::pair(-path.depth, path.run);
  };
  auto place = std::ranges::find_if(paths_, goes_later);
  for (auto same = place; same != paths_.end() && same->depth == path.depth && same->run == path.run; ++same) {
    const bool can_go = same->state <= Path::State::joining && path.state <= Path::State::joining;
    if (!can_go && (same->state != path.state || same->awaited != path.awaited)) continue;
    same->lanes |= path.lanes;
    same->state = std::max(same->state, path.state);
    return;
  }
  paths_.insert(place, path);
}

/// The end of a function leads each lane back to its own caller, and the end of the kernel nowhere.
void Warp::jump(Path path, int run) {
  if (run != function_end) return path.run = run, add(path);
  if (path.depth == 0) return;
  const std::array<i32, warp_size> places = returns_[--path.depth];
  for (u32 rest = path.lanes; rest != 0; rest &= ~path.lanes) {
    const int place = places[std::countr_zero(rest)];
    path.lanes = 0;
    for_each_lane(rest, [&](int lane) { path.lanes |= u32{places[lane] == place} << lane; });
    jump(path, place);
  }
}

/// The path that is earliest in the code goes first, so lanes that parted meet again as soon as they can.
std::optional<Path> Warp::pick() {
  using State = Path::State;
  u32 live = 0, syncing = 0;
  for (const Path& path : paths_) live |= path.lanes, syncing |= path.state == State::syncing ? path.lanes : 0;
  const auto make_ready = [&](const auto& chosen) {
    if (std::ranges::none_of(paths_, chosen)) return false;
    for (Path path : std::exchange(paths_, {})) {
      if (chosen(path)) path.state = State::ready;
      add(path);
    }
    return true;
  };
  if (syncing != 0)
    make_ready([&](const Path& path) { return path.state == State::syncing && (path.awaited & live & ~syncing) == 0; });

  bool earlier_waits = false;
  auto found = std::ranges::find_if(paths_, [&](const Path& path) {
    if (path.state == State::ready || (path.state == State::joining && !earlier_waits)) return true;
    earlier_waits |= path.state != State::resting;
    return false;
  });
  if (found == paths_.end() && make_ready([](const Path& path) { return path.state == State::resting; })) return pick();
  // Lanes that a slice has led past their meeting place never come, so the others stop waiting for them.
  if (found == paths_.end())
    found = std::ranges::find_if(paths_, [](const Path& path) { return path.state != State::blocked; });
  if (found == paths_.end()) return std::nullopt;
  const Path path{found->run, found->lanes, found->depth};
  paths_.erase(found);
  return path;
}

std::optional<Warp::Pause> Warp::take_wait(const Run& run, const Path& path, u32 taken) {
  using Kind = WideEffect::Kind;
  Path waiting{run.next, taken, path.depth};
  const Kind kind = run.wait->effect->kind;
  if (kind == Kind::join) waiting.state = Path::State::joining;
  if (kind == Kind::warp_sync)
    waiting.state = Path::State::syncing, waiting.awaited = row(run.wait->in[0])[std::countr_zero(taken)];
  if (kind == Kind::barrier || kind == Kind::cluster_wait) waiting.state = Path::State::blocked;
  add(waiting);
  if (kind >= Kind::warp_sync) return std::nullopt;
  wait = run.wait;
  waiting_lanes = taken;
  // A warp arrives once, with its last lanes.
  const bool others_come = std::ranges::any_of(paths_, [&](const Path& other) { return other.run < run.next; });
  return waiting.state == Path::State::blocked || others_come ? std::nullopt : std::optional(Pause::arrived);
}

std::optional<Warp::Pause> Warp::take_end(const Run& run, const Path& path, u32 taken) {
  using End = Run::End;
  jump({0, path.lanes & ~taken, path.depth}, run.next);
  if (taken == 0 || run.end == End::exit) return std::nullopt;
  if (run.end == End::wait) return take_wait(run, path, taken);

  Path going{0, taken, path.depth};
  if (run.end == End::call || run.end == End::call_register) {
    if (path.depth == max_call_depth) return Pause::stuck;
    returns_.resize(std::max<std::size_t>(returns_.size(), ++going.depth));
    for_each_lane(taken, [&](int lane) { returns_[path.depth][lane] = run.next; });
    --quantum_;
  }
  if (run.destination == no_row) {
    jump(going, run.end == End::onward ? run.next : run.end == End::leave ? function_end : run.target);
    return std::nullopt;
  }
  for (const auto& [address, target] : run.targets) {
    going.lanes = 0;
    for_each_lane(
        taken, [&, address = address](int lane) { going.lanes |= u32{row(run.destination)[lane] == address} << lane; });
    jump(going, target);
    taken &= ~going.lanes;
  }
  return taken == 0 ? std::nullopt : std::optional(Pause::stuck);
}

std::optional<Warp::Pause> Warp::follow(Warp& warp, Path path) {
  using End = Run::End;
  const Run* const runs = warp.core.setting.plan.runs.data();
  const Operation* const operations = warp.core.setting.plan.operations.data();
  // This path may go on by itself while it stays ahead of all others.
  const int others_start = warp.paths_.empty() || warp.paths_[0].depth < path.depth ? INT32_MAX
                           : warp.paths_[0].depth == path.depth                     ? warp.paths_[0].run
                                                                                    : 0;
  spread_lanes(warp.lanes[0] = path.lanes, warp.row(path_row));
  while (true) {
    const Run& run = runs[path.run];
    for (const Operation *at = operations + run.first, *end = operations + run.last; at != end;) {
      if (at->lanewise != nullptr) [[likely]] {
        at->lanewise(at->at, warp.base);
        ++at;
      } else {
        at = at->handler(at, warp);
      }
    }
    warp.core.outcome.instructions += run.instructions;
    warp.passed_instructions_ += run.passed_instructions;

    u32 taken = path.lanes;
    if (run.guard != no_row) taken &= lanes_set_in(warp.row(run.guard)) ^ (0 - u32{run.guard_inverted});
    if (run.condition != no_row) taken &= lanes_set_in(warp.row(run.condition));
    const bool only_converges =
        run.end == End::wait && run.wait->effect->kind >= WideEffect::Kind::warp_sync && warp.paths_.empty();
    const int next = run.end == End::onward || taken == 0 || only_converges ? run.next
                     : run.end == End::branch && taken == path.lanes        ? run.target
                                                                            : function_end;
    const bool repeats = next != function_end ? next <= path.run : run.end == End::branch && run.target <= path.run;
    if (repeats) warp.quantum_ -= run.polls || run.spins ? polling_repetitions : 1;
    if (next != function_end && next < others_start && warp.quantum_ > 0) {
      path.run = next;
      continue;
    }

    if (const auto pause =
            next == function_end ? warp.take_end(run, path, taken) : (warp.jump(path, next), std::nullopt))
      return pause;
    if (warp.quantum_ > 0) return std::nullopt;
    warp.quantum_ = quantum_repetitions;
    for (Path& each : warp.paths_) {
      if (run.yields && each.run <= path.run && each.state == Path::State::ready && (each.lanes & path.lanes) != 0)
        each.state = Path::State::resting;
    }
    return run.polls ? Pause::polling : Pause::busy;
  }
}

Warp::Pause Warp::advance() {
  static const auto follow_fast = sass::Vectorised<follow>::widest();
  while (const std::optional<Path> path = pick()) {
    assert(path->lanes != 0);
    if (const std::optional<Pause> pause = follow_fast(*this, *path)) return *pause;
  }
  if (!paths_.empty()) {
    for (const Path& path : paths_) waiting_lanes |= path.lanes;
    return Pause::arrived;
  }
  Outcome& outcome = core.outcome;
  outcome.passed_instructions += passed_instructions_;
  outcome.longest_warp_instructions = std::max(outcome.longest_warp_instructions, passed_instructions_);
  return Pause::ended;
}

void Warp::release() {
  for (Path& path : paths_) {
    assert(path.state == Path::State::blocked);
    path.state = Path::State::ready;
  }
}

}  // namespace roofcast::execution
