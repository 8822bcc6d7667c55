#pragma once

#include <vector>

#include "roofcast/sass/decode/effect.hpp"

namespace roofcast::sass {

/// Computes on whole warps, as a matrix product does. Its results do not overlap its inputs.
using CollectiveFunction = void (*)(const u32* const* in, u32* const* out, u32 mode);

/// How an instruction reads a texture or surface. Its address is (handle, x, y, z or layer).
struct TextureUse {
  int axes = 1;  ///< without that of the layers
  bool layered = false;
  bool samples = false;  ///< its coordinates are floats
  bool surface = false;
  bool clamps = false;  ///< of a surface
  int gathered_channel = -1;
};

/// An effect on any number of values. Only code that is decoded for execution has these: they are the true meanings of
/// what a walk summarises or assumes. A bulk copy is a load and a store, whose lanes take part with a count of bytes.
struct WideEffect {
  enum class Kind : std::uint8_t {
    load,        ///< (address..., lanes taking part) to words; the other lanes get zeros
    store,       ///< (address..., lanes taking part, words...)
    atomic,      ///< (address..., operand words..., compared words...) to the old words
    collective,  ///< by `collective`
    print,       ///< (format, arguments), each an address of two words
    // The others make threads wait for each other.
    barrier,         ///< (number, threads or 0 for all, predicate) to the threads whose predicate holds, and all
    arrive,          ///< (number, threads)
    cluster_arrive,  ///< ()
    cluster_wait,    ///< ()
    warp_sync,       ///< (lanes)
    join,            ///< where lanes that parted at a branch meet again
  };

  Kind kind = Kind::load;
  std::vector<Slot> in{};
  std::vector<Slot> out{};
  i32 form = -1;  ///< of a memory access
  CollectiveFunction collective = nullptr;
  u32 mode = 0;
  int atomic_bytes = 4;  ///< a wider atomic is several of this size
  TextureUse texture{};
  int cost_instructions = 1;  ///< how many ordinary instructions take the CPU as long

  [[nodiscard]] bool accesses_memory() const { return kind <= Kind::atomic; }
  [[nodiscard]] bool waits() const { return kind >= Kind::barrier; }
};

}  // namespace roofcast::sass
