#pragma once

#include "roofcast/execution/warp.hpp"

namespace roofcast::execution {

/// Warps are used again, so that their constants are filled in once and their rows stay in the processor's cache.
class WarpPool {
 public:
  explicit WarpPool(Core& core) : core_(core) {}

  Warp& take() {
    if (unused_.empty()) return all_.emplace_back(core_);
    Warp& warp = *unused_.back();
    unused_.pop_back();
    return warp;
  }
  void give_back(Warp& warp) { unused_.push_back(&warp); }

 private:
  Core& core_;
  std::deque<Warp> all_;
  std::vector<Warp*> unused_;
};

/// Holds the blocks that are resident together, or one block without clusters. Their warps take turns.
class Cluster {
 public:
  enum class State : std::uint8_t { ended, busy, waiting, stuck };

  Cluster(Core& core, WarpPool& pool);

  /// Clusters are counted along x first.
  void start(i64 number);
  /// Gives each warp one turn. `waiting` means that it has only polled memory, which another block must change.
  State advance();

 private:
  struct Member {
    Warp* warp = nullptr;  ///< This is null until the warp starts.
    bool ended = false;
    bool blocked = false;
    i64 cluster_arrivals = 0;
  };
  struct Barrier {
    int arrived_warps = 0;
    int expected_warps = 0;  ///< Zero means all that have not ended.
    u32 votes = 0;
    u32 threads = 0;
    std::vector<Member*> waiting;
  };
  static constexpr int barriers_per_block = 16;

  Warp::Pause take_turn(int index);
  void arrive(Member& member);
  void open_if_complete(Barrier& barrier, int block);
  void open_cluster_barrier();

  Core& core_;
  WarpPool& pool_;
  std::vector<Block> blocks_;
  std::vector<Member> members_;
  std::vector<std::array<Barrier, barriers_per_block>> barriers_;  ///< This and the next are indexed by block.
  std::vector<int> live_warps_;
  std::vector<Member*> awaiting_cluster_;
};

}  // namespace roofcast::execution
