#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "roofcast/workload/access.hpp"

// A kernel that splits a block's index with / and %, or into bits, moves its addresses in mixed-radix digits.
namespace roofcast::sampling {

/// Tells how many bytes an address lies, at a position along an axis, from its first place. It is unset where the
/// block does not make the access.
using Displacement = std::function<std::optional<std::int64_t>(std::int64_t position)>;

/// Finds the digits, fastest first, within each of which all addresses move evenly, unless `may_go_on` ends the search.
std::vector<std::int64_t> find_radices(std::int64_t length, const std::vector<Displacement>& addresses,
                                       const std::function<bool()>& may_go_on);

/// Gives an address's stride for each digit, if they account for it at the `known` positions and at a few others.
std::vector<Step> digit_steps(std::int64_t length, const std::vector<std::int64_t>& radices,
                              const Displacement& address, std::vector<std::int64_t> known);

}  // namespace roofcast::sampling
