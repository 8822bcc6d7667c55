#pragma once

#include "roofcast/listing/kernel_code.hpp"
#include "roofcast/workload/launch.hpp"

namespace roofcast::sass {

/// Puts the arguments in the parameters' order. Those written NAME=VALUE go to the parameters of those names. Any other
/// name only labels its buffer, and is an error if it has a leading dot or leaves the order in doubt.
std::vector<Argument> in_parameter_order(std::vector<Argument> arguments, const std::vector<Parameter>& parameters);

}  // namespace roofcast::sass
