#pragma once

#include "roofcast/sass/flow/iterations.hpp"

namespace roofcast::sass {

/// A threshold that moves when it is met, or a countdown that starts again, is linear between two such events. A *leap*
/// skips the iterations up to the next one, if the last three have shown that exactly. Tells whether it has. The tracer
/// must have watched their bends.
bool leap(Iterations& loop);

}  // namespace roofcast::sass
