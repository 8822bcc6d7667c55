#pragma once

#include <cstdint>
#include <set>
#include <span>

namespace roofcast::sass {

struct DecodedKernel;
struct MemoryForm;

/// Records the parts of a launch's parameters that some code reads.
class ParameterReads {
 public:
  /// Where the code is not known, it may read all.
  explicit ParameterReads(bool all = false) : all_(all) {}

  void add_input(const DecodedKernel& kernel, std::uint32_t slot);
  /// A load at an offset that the code works out may read any of them.
  void add_load(const DecodedKernel& kernel, const MemoryForm& form, std::span<const std::uint32_t> address);

  /// The offset is in constant bank 0.
  [[nodiscard]] bool covers(std::int64_t offset_bytes) const;

 private:
  void add_bytes(std::int64_t offset_bytes, int bytes);

  std::set<std::int64_t> words_;
  bool all_;
};

}  // namespace roofcast::sass
