#pragma once

#include <map>
#include <set>

#include "roofcast/job/recording.hpp"
#include "roofcast/toolchain/cubin.hpp"

namespace roofcast::recorder {

/// Holds the __device__, __constant__ and __managed__ variables of one module, each at an address of its own.
struct ModuleVariables {
  /// Gives places from `next_address` on to all of them. The managed ones then move to where the program has them.
  ModuleVariables(const std::string& file, int compute_capability, std::uint64_t& next_address);

  /// Returns null if there is no such variable.
  [[nodiscard]] const toolchain::Variable* find(const std::string& symbol) const;
  /// The bytes include the addresses of the variables that it points to. There are none if it starts as zeros.
  [[nodiscard]] std::string initial_bytes(const toolchain::Variable& variable) const;

  [[nodiscard]] std::int64_t constant_bytes() const;

  std::vector<toolchain::Variable> all;
  std::map<std::string, std::uint64_t> addresses;
  std::set<std::string> changed_constants{};  ///< These may differ from what the code's own bank holds.
  bool loaded = false;                        ///< Memory holds their initial values.
};

}  // namespace roofcast::recorder
