#pragma once

#include <map>
#include <string>
#include <vector>

#include "roofcast/sass/arguments/bound_launch.hpp"
#include "roofcast/sass/decode/decoded_kernel.hpp"
#include "roofcast/sass/run/trace.hpp"

namespace roofcast::sass {

/// Stands for whatever a pointer leads to that is not among the arguments.
inline constexpr std::string_view stray_buffer_name = "other memory";

/// Holds what every block of a launch sees: constant banks, buffers and variables. A block's own stores lie over it, in
/// its Memories.
class LaunchMemory {
 public:
  LaunchMemory(const DecodedKernel& kernel, const BoundLaunch& launch);

  [[nodiscard]] const std::string& bank(int index) const { return banks_.at(index); }
  u64 symbol_address(const std::string& name);
  /// Names the function outside the kernel's code whose address this is, or gives nothing.
  [[nodiscard]] std::string_view external_function(u64 address) const;

  /// The launch's buffers come first, then the kernel's variables and the places that stray pointers lead to.
  [[nodiscard]] const std::vector<BoundBuffer>& buffers() const { return buffers_; }
  int buffer_at(u64 address);
  int texture_buffer(u32 handle);
  /// Finds the buffer that the tensor map at an address describes.
  int mapped_buffer(u64 address);

  Taint buffer_taint(int buffer);
  /// This is for values that follow from something else that is assumed. The text completes "... depend on".
  Taint assumed_taint(std::string_view assumption);
  Taint constant_taint(int bank, u32 word);
  /// These sources hold random values.
  [[nodiscard]] Taint random_sources() const { return random_sources_; }
  /// These hold a real array.
  [[nodiscard]] Taint given_sources() const { return given_sources_; }
  /// The user did not state these.
  [[nodiscard]] Taint guessed_sources() const { return guessed_sources_; }
  /// These hold floats.
  [[nodiscard]] Taint real_sources() const { return real_sources_; }
  /// Tells of each source in `from` that the user did not state what it is, what it was taken to hold, and how to state
  /// it.
  [[nodiscard]] std::vector<std::string> guesses(Taint from) const;

  /// One instruction may reach many buffers through a table of pointers. They then count as one, which bears the index
  /// of the first that it met. Moves the access there.
  void join_table(TracedAccess& access);

 private:
  int extra_buffer(const std::string& name, i64 bytes, Element element);
  int variable_buffer(const std::string& name, i64 bytes);

  const DecodedKernel& kernel_;
  const BoundLaunch& launch_;
  std::vector<std::string> banks_;
  std::vector<BoundBuffer> buffers_;
  std::size_t argument_buffers_;
  std::map<std::string, int> extra_buffers_;
  std::vector<std::string> external_functions_;
  std::vector<std::string> sources_;  ///< Each has its assumption, which is empty if there is none.
  std::map<int, Taint> buffer_taints_;
  std::vector<int> first_buffers_;  ///< There is one for each form.
  std::vector<i64> starts_bytes_;   ///< The launch's buffers would start there if laid end to end.
  bool constants_given_ = false;
  Taint random_sources_ = 0;
  Taint given_sources_ = 0;
  Taint guessed_sources_ = 0;
  Taint real_sources_ = 0;
};

}  // namespace roofcast::sass
