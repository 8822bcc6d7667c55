#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "roofcast/base/geometry.hpp"

namespace roofcast {

/// Holds one kernel argument as the user gave it.
struct Argument {
  std::string text;  ///< It reads like "f32[1024]", "i32:5" or "8192"; see docs/kernels.md.
  /// These are the real bytes of the buffers that `text` marks with ":data", in order.
  std::vector<std::shared_ptr<const std::string>> contents{};
};

struct LaidOutArguments;

/// Says how a kernel is started. A description supplies whatever is left unset.
struct Launch {
  std::optional<Dim3> grid;
  std::optional<Dim3> block;
  std::vector<Argument> args;
  std::map<std::string, double> params;  ///< These set a description's parameters.
  std::optional<std::int64_t> dynamic_shared_bytes;
  std::optional<int> carveout_percent;
  std::optional<Dim3> cluster;  ///< It counts blocks, and is for a kernel that does not fix it.
  /// A recorded launch has these in place of `args`.
  std::shared_ptr<const LaidOutArguments> laid_out{};
};

}  // namespace roofcast
