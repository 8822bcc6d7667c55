#pragma once

#include <optional>

#include "roofcast/sass/flow/iterations.hpp"

// These functions foresee, for each thread, how many more iterations come before the one in which it leaves a loop. A
// thread for which one cannot tell has `never`.
namespace roofcast::sass {

/// Uses the exits that compare linear counters, in two successive iterations.
Counts ends_by_counters(const Machine& machine, const LoopBody& body, const std::vector<Comparison>& earlier,
                        const std::vector<Comparison>& later, Taint exits);

/// Uses any exits that are functions of the counters alone, as i * i < n is, by galloping and bisection with a scout.
/// No thread goes beyond its limit. The result is unset if the exits depend on more than that.
std::optional<Counts> ends_by_search(Iterations& loop, const Counts& limits);

/// Uses exits whose operands have moved evenly so far, for whatever reason: a counter that lies in memory, or a float
/// in a loop that data can end too.
Counts ends_by_trend(const Iterations& loop);

}  // namespace roofcast::sass
