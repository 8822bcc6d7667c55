#include "roofcast/execution/cluster.hpp"

#include <algorithm>

namespace roofcast::execution {

Cluster::Cluster(Core& core, WarpPool& pool)
    : core_(core), pool_(pool), blocks_(core.setting.launch.shape.cluster.count()), barriers_(blocks_.size()) {
  for (Block& block : blocks_) {
    block.rank = static_cast<u32>(&block - blocks_.data());
    block.cluster = blocks_;
  }
}

void Cluster::start(i64 number) {
  const Setting& setting = core_.setting;
  const Dim3 &grid = setting.launch.shape.grid, &sides = setting.launch.shape.cluster;
  const i64 across = grid.x / sides.x, down = grid.y / sides.y;
  for (Block& block : blocks_) {
    block.index = {static_cast<u32>(number % across * sides.x + block.rank % sides.x),
                   static_cast<u32>(number / across % down * sides.y + block.rank / sides.x % sides.y),
                   static_cast<u32>(number / across / down * sides.z + block.rank / sides.x / sides.y)};
    // What an earlier block left would differ with the number of cores.
    block.shared.assign(setting.shared_bytes, {});
  }
  members_.assign(blocks_.size() * setting.warps_per_block, {});
  live_warps_.assign(blocks_.size(), setting.warps_per_block);
}

void Cluster::open_if_complete(Barrier& barrier, int block) {
  const int expected = barrier.expected_warps > 0 ? barrier.expected_warps : live_warps_[block];
  if (barrier.arrived_warps == 0 ||
      barrier.arrived_warps <
          std::min(expected, live_warps_[block] + barrier.arrived_warps - static_cast<int>(barrier.waiting.size())))
    return;
  for (Member* member : barrier.waiting) {
    Warp& warp = *member->warp;
    std::fill_n(warp.row(warp.wait->out[0]), warp_size, barrier.votes);
    std::fill_n(warp.row(warp.wait->out[1]), warp_size, barrier.threads);
    warp.release();
    member->blocked = false;
  }
  barrier.waiting.clear();
  barrier.arrived_warps = 0;
  barrier.votes = barrier.threads = 0;
}

void Cluster::open_cluster_barrier() {
  i64 fewest = INT64_MAX;
  for (const Member& member : members_) fewest = member.ended ? fewest : std::min(fewest, member.cluster_arrivals);
  std::erase_if(awaiting_cluster_, [&](Member* member) {
    member->blocked = member->cluster_arrivals > fewest;
    if (!member->blocked) member->warp->release();
    return !member->blocked;
  });
}

void Cluster::arrive(Member& member) {
  using Kind = WideEffect::Kind;
  const Warp& warp = *member.warp;
  const Kind kind = warp.wait->effect->kind;
  member.blocked = kind == Kind::barrier || kind == Kind::cluster_wait;
  if (kind == Kind::cluster_arrive || kind == Kind::cluster_wait) {
    kind == Kind::cluster_wait ? awaiting_cluster_.push_back(&member) : void(++member.cluster_arrivals);
    return open_cluster_barrier();
  }
  const auto input = [&](int index) { return warp.row(warp.wait->in[index])[std::countr_zero(warp.waiting_lanes)]; };
  const auto block = static_cast<int>(warp.block->rank);
  Barrier& barrier = barriers_[block][input(0) % barriers_per_block];
  barrier.expected_warps = static_cast<int>(input(1) / warp_size);
  ++barrier.arrived_warps;
  barrier.votes += std::popcount(lanes_set_in(warp.row(warp.wait->in[2])) & warp.waiting_lanes);
  barrier.threads += std::popcount(warp.waiting_lanes);
  if (member.blocked) barrier.waiting.push_back(&member);
  open_if_complete(barrier, block);
}

Warp::Pause Cluster::take_turn(int index) {
  Member& member = members_[index];
  const int block = index / core_.setting.warps_per_block;
  if (member.warp == nullptr)
    (member.warp = &pool_.take())->start(blocks_[block], index % core_.setting.warps_per_block);

  Warp::Pause pause = member.warp->advance();
  if (pause == Warp::Pause::polling && !core_.setting.options.probed_blocks.empty()) pause = Warp::Pause::ended;
  if (pause == Warp::Pause::arrived) arrive(member);
  if (pause != Warp::Pause::ended) return pause;

  member.ended = true;
  pool_.give_back(*member.warp);
  --live_warps_[block];
  for (Barrier& barrier : barriers_[block]) {
    if (barrier.arrived_warps > 0) open_if_complete(barrier, block);
  }
  if (!awaiting_cluster_.empty()) open_cluster_barrier();
  return pause;
}

Cluster::State Cluster::advance() {
  bool ran = false, polled = false;
  core_.progressed = false;
  for (int index = 0; index < std::ssize(members_); ++index) {
    if (members_[index].ended || members_[index].blocked) continue;
    const Warp::Pause pause = take_turn(index);
    if (pause == Warp::Pause::stuck) return State::stuck;
    ran = true;
    polled |= pause == Warp::Pause::polling;
  }
  if (std::ranges::all_of(live_warps_, [](int warps) { return warps == 0; })) return State::ended;
  return !ran ? State::stuck : polled && !core_.progressed ? State::waiting : State::busy;
}

}  // namespace roofcast::execution
