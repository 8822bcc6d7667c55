#pragma once

#include "roofcast/sass/run/launch_memory.hpp"
#include "roofcast/sass/run/value.hpp"

namespace roofcast::sass {

class Machine;

/// Says where the threads of a memory effect go. The first of them decides the memory for all.
class Addresses {
 public:
  Addresses(Machine& machine, const Effect& of, const Mask& mask);

  /// The result is in bytes from the memory's start, and is aligned to the access's width.
  [[nodiscard]] i64 offset(int thread) const;
  /// Tells whether all threads have the same one.
  [[nodiscard]] bool uniform() const;
  /// Gives the offsets of the threads of `mask`, and anything for the others.
  void fill(Pattern& offsets, const Mask& mask) const;
  [[nodiscard]] Taint taint() const;
  [[nodiscard]] const Value& input(int index) const { return *inputs_[index]; }
  /// A wide access is read and written one word at a time.
  [[nodiscard]] int word_bytes() const { return std::min(form.access.width_bytes, 4); }

  const Effect& effect;
  const MemoryForm& form;
  Space space = Space::global;
  int buffer = -1;

 private:
  [[nodiscard]] u64 address(int thread) const;

  Machine& machine_;
  std::array<const Value*, address_inputs> inputs_{};
  u64 start_ = 0;  ///< This is the address of offset 0.
};

}  // namespace roofcast::sass
