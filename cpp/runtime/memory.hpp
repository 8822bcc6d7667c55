#pragma once

#include <string_view>

#include "runtime.hpp"

namespace roofcast::runtime {

inline constexpr size_t allocation_alignment_bytes = 512;

/// It is part of one large anonymous mapping, so only what the host writes takes room.
struct Allocation {
  enum class Kind : std::uint8_t { device, managed, pinned, registered, reserved };
  Address address = 0;
  size_t bytes = 0;
  Kind kind = Kind::device;
  bool variable = false;   ///< It belongs to a module, and lasts as long.
  bool written = false;    ///< Until then it is all zeros.
  size_t fingerprint = 0;  ///< This stands for managed memory as the recorder last saw it.

  [[nodiscard]] bool on_host() const { return kind == Kind::pinned || kind == Kind::registered; }
};

/// `symbol` names a variable of that module.
Address allocate(size_t bytes, Allocation::Kind kind, int module = -1, std::string_view symbol = {});
void release(Address address);

/// Frees everything that the program allocated.
void release_all();

/// Returns null for ordinary host memory.
Allocation* allocation_at(Address address);

/// Gives whole pages back to the system.
void zero(Address address, size_t bytes);

/// Returns a number that no allocation has, and that the recorder will find among a launch's parameters.
Address new_handle();

size_t pitch_for(size_t width_bytes);

// The host writes managed memory without a call, so it is compared before the first launch after each wait.
void note_managed(Allocation& allocation);
void forget_managed(const Allocation& allocation);
void host_may_write_managed();
void migrate_managed(const messages::Queue& queue);

}  // namespace roofcast::runtime
