#pragma once

#include <set>
#include <span>

#include "roofcast/sass/decode/effect.hpp"

namespace roofcast::sass {

struct DecodedKernel;

/// The parts of a launch's parameters that some code reads.
class ParameterReads {
 public:
  void add_input(const DecodedKernel& kernel, Slot slot);
  /// A load at an offset that the code works out may read any of them.
  void add_load(const DecodedKernel& kernel, const MemoryForm& form, std::span<const Slot> address);

  /// The offset is in constant bank 0.
  [[nodiscard]] bool covers(std::int64_t offset_bytes) const;

 private:
  void add_bytes(std::int64_t offset_bytes, int bytes);

  std::set<std::int64_t> words_;
  bool all_ = false;
};

}  // namespace roofcast::sass
