#pragma once

#include <functional>
#include <span>

#include "roofcast/job/values/step.hpp"

namespace roofcast::values {

struct HostOperand {
  MemoryRange range;  ///< An operand without bytes is absent.
  bool read = false;  ///< It also holds if the operand is written only in part.
  bool written = false;
  Guess guess{};
};

/// Takes the first byte of each operand, in their order.
using HostFunction = std::function<void(std::span<std::byte* const> operands)>;

/// Makes work that the host's own code does, such as a library's product. `instructions` are as many warp instructions
/// as take the same time. Without a function, the results can only be guessed.
std::shared_ptr<Work> host_work(std::string name, std::vector<HostOperand> operands, std::int64_t instructions = 0,
                                HostFunction function = {});

}  // namespace roofcast::values
