#pragma once

#include <vector>

#include "roofcast/sass/decode/effect.hpp"

namespace roofcast::sass {

/// Computes on whole warps, as a matrix product does. Its results do not overlap its inputs.
using CollectiveFunction = void (*)(const u32* const* in, u32* const* out, u32 mode);

/// Says how an instruction reads a texture or surface. Its address is (handle, x, y, z or layer).
struct TextureUse {
  int axes = 1;  ///< The axis of the layers does not count.
  bool layered = false;
  bool samples = false;  ///< Its coordinates are floats.
  bool surface = false;
  bool clamps = false;  ///< This applies to a surface.
  int gathered_channel = -1;
};

/// A wide effect works on any number of values. Only code that is decoded for execution has these: they are the true
/// meanings of what a walk summarises or assumes. A bulk copy is a load and a store, whose lanes take part with a count
/// of bytes.
struct WideEffect {
  enum class Kind : std::uint8_t {
    load,        ///< Gives words from (address..., lanes taking part). The other lanes get zeros.
    store,       ///< Takes (address..., lanes taking part, words...).
    atomic,      ///< Gives the old words from (address..., operand words..., compared words...).
    collective,  ///< Runs `collective`.
    print,       ///< Takes (format, arguments), each an address of two words.
    // The others make threads wait for each other.
    barrier,         ///< From (number, threads or 0 for all, predicate), counts threads whose predicate holds, and all.
    arrive,          ///< Takes (number, threads).
    cluster_arrive,  ///< Takes nothing.
    cluster_wait,    ///< Takes nothing.
    warp_sync,       ///< Takes (lanes).
    join,            ///< Lanes that parted at a branch meet again here.
  };

  Kind kind = Kind::load;
  std::vector<Slot> in{};
  std::vector<Slot> out{};
  i32 form = -1;  ///< Only a memory access has one.
  CollectiveFunction collective = nullptr;
  u32 mode = 0;
  int atomic_bytes = 4;  ///< A wider atomic is several of this size.
  TextureUse texture{};
  int cost_instructions = 1;  ///< It takes the CPU as long as this many ordinary instructions.

  [[nodiscard]] bool accesses_memory() const { return kind <= Kind::atomic; }
  [[nodiscard]] bool waits() const { return kind >= Kind::barrier; }
};

}  // namespace roofcast::sass
