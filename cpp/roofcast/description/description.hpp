#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "roofcast/workload/kernel.hpp"
#include "roofcast/workload/resources.hpp"

namespace roofcast {

/// Holds a kernel that is described in TOML and needs no compiler; see docs/descriptions.md.
class Description : public Kernel {
 public:
  /// Returns the parameters and their defaults.
  [[nodiscard]] virtual std::map<std::string, double> parameters() const = 0;

  /// Returns what parse_description takes to make it again.
  [[nodiscard]] virtual const std::string& text() const = 0;
  [[nodiscard]] virtual const std::string& path() const = 0;

  /// Gives the kernel the registers and the stack frame that a compiler reported, in place of estimates.
  /// The spills are bytes per thread, as ptxas prints them.
  [[nodiscard]] virtual std::shared_ptr<const Description> with_compiled_resources(
      const Resources& resources, std::int64_t spill_store_bytes, std::int64_t spill_load_bytes) const = 0;
};

std::shared_ptr<const Description> load_description(const std::string& path);

/// `path` only names the text, in errors and in source lines.
std::shared_ptr<const Description> parse_description(std::string_view text, const std::string& path = "<description>");

}  // namespace roofcast
