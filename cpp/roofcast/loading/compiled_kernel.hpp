#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "roofcast/listing/kernel_code.hpp"
#include "roofcast/loading/origin.hpp"
#include "roofcast/workload/kernel.hpp"

namespace roofcast {

namespace sass {
struct Program;
}  // namespace sass

/// This kernel's workload comes from walking its machine code, which is made and decoded once per architecture.
class CompiledKernel final : public Kernel {
 public:
  using Listings = std::map<int, std::string>;  ///< The key is the compute capability.

  /// `listings` are those that are known already.
  explicit CompiledKernel(OriginPointer origin, int register_limit = 0, const Listings& listings = {});

  [[nodiscard]] std::string name() const override { return origin_->name(); }
  [[nodiscard]] Workload workload(const Device& device, const Launch& launch) const override;
  [[nodiscard]] std::shared_ptr<const Kernel> with_register_limit(int registers) const override;

  [[nodiscard]] const CodeOrigin& origin() const { return *origin_; }
  [[nodiscard]] int register_limit() const { return register_limit_; }
  [[nodiscard]] std::string listing(int compute_capability) const;
  /// Disassembles the kernel if that has not been done. The code lives as long as this kernel.
  [[nodiscard]] const KernelCode& code(int compute_capability) const;
  /// Returns the same code, decoded for walks.
  [[nodiscard]] const sass::Program& program(int compute_capability) const;
  /// Gives at least what cubin_kernel_attributes does, and wherever possible with no disassembly.
  [[nodiscard]] KernelCode attributes(int compute_capability) const;

  [[nodiscard]] bool has_listing(int compute_capability) const;
  [[nodiscard]] Listings listings_so_far() const;
  /// Takes a listing that was made elsewhere, unless the kernel has one already.
  void adopt_listing(int compute_capability, std::string listing) const;

 private:
  struct Built;
  std::shared_ptr<const Built> built(int compute_capability) const;

  OriginPointer origin_;
  int register_limit_;
  /// It is held while tools run, so that threads do not compile the same code twice.
  mutable std::mutex building_;
  mutable std::mutex mutex_;  ///< It guards the maps, and is held only briefly.
  mutable std::map<int, std::shared_ptr<const Built>> built_;
  mutable std::map<int, std::shared_ptr<const Kernel>> limited_;
};

}  // namespace roofcast
