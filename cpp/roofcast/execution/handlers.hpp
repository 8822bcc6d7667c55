#pragma once

#include "roofcast/execution/plan.hpp"

// Handlers run the operations that are more than a function of each lane's own values.
namespace roofcast::execution {

Handler guard_handler();
Handler exchange_handler();
Handler wide_handler(const WideRows& rows, bool address_only);

// These serve `wide_handler`.
Handler memory_handler(const WideRows& rows, bool address_only);
Handler texture_handler(bool address_only);
const Operation* print(const Operation* operation, Warp& warp);

}  // namespace roofcast::execution
