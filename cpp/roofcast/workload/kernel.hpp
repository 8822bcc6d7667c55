#pragma once

#include <memory>
#include <string>

#include "roofcast/device/device.hpp"
#include "roofcast/workload/launch.hpp"
#include "roofcast/workload/workload.hpp"

namespace roofcast {

/// The two front ends have this in common. A kernel is immutable, and safe to use from several threads.
class Kernel {
 public:
  virtual ~Kernel() = default;

  [[nodiscard]] virtual std::string name() const = 0;

  /// Of the device, only the architecture is read: it chooses the code.
  [[nodiscard]] virtual Workload workload(const Device& device, const Launch& launch) const = 0;

  /// Returns the kernel as it would be built under a register limit, spills included, or null if it cannot be rebuilt.
  [[nodiscard]] virtual std::shared_ptr<const Kernel> with_register_limit(int registers) const = 0;
};

}  // namespace roofcast
