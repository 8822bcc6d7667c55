#pragma once

#include <string_view>

#include "runtime.hpp"

namespace roofcast::runtime {

inline constexpr size_t allocation_alignment_bytes = 512;

/// It is part of one large anonymous mapping. The recorder holds the values of all but the host's own memory.
struct Allocation {
  enum class Kind : std::uint8_t { device, managed, pinned, registered, reserved };
  Address address = 0;
  size_t bytes = 0;
  Kind kind = Kind::device;
  bool variable = false;  ///< It belongs to a module, and lasts as long.
  bool shared = false;    ///< Both the host and kernels use it.

  [[nodiscard]] bool on_host() const { return kind == Kind::pinned || kind == Kind::registered; }
  [[nodiscard]] bool lies_with_recorder() const { return shared || !on_host(); }
};

/// `symbol` names a managed variable of that module.
Address allocate(size_t bytes, Allocation::Kind kind, int module = -1, std::string_view symbol = {});
/// Notes a variable that the recorder has placed.
void add_variable(Address address, size_t bytes);
void release(Address address);

/// Frees everything that the program allocated.
void release_all();

/// Returns null for ordinary host memory.
Allocation* allocation_at(Address address);

/// Returns a number that no allocation has, and that the recorder will find among a launch's parameters.
Address new_handle();

size_t pitch_for(size_t width_bytes);

size_t whole_pages(size_t bytes);

}  // namespace roofcast::runtime
