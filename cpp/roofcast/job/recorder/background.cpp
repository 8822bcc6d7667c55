#include "roofcast/job/recorder/background.hpp"

#include <cmath>
#include <utility>

#include "roofcast/base/format.hpp"

namespace roofcast::recorder {

bool Background::goes_on(const std::vector<toolchain::Relative>& family, bool uses_cuda, double seconds) {
  constexpr double idle_cpu_seconds = 0.05 * patience_seconds;
  // A process shows no environment for a moment while it starts a program, so one empty list proves nothing.
  const bool empty_before = std::exchange(was_empty_, family.empty());
  if (family.empty() && !uses_cuda) return !empty_before;
  double cpu_seconds = 0;
  for (const toolchain::Relative& relative : family) cpu_seconds += relative.cpu_seconds;
  if (!idle_since_seconds_ || uses_cuda || std::abs(cpu_seconds - cpu_seconds_then_) > idle_cpu_seconds) {
    idle_since_seconds_ = seconds;
    cpu_seconds_then_ = cpu_seconds;
  }
  if (seconds - *idle_since_seconds_ < patience_seconds) return true;
  warning_ = formatted(
      "The program left {} in the background, which was ended after {} idle seconds. If it had GPU work still to do, "
      "make the program wait for it.",
      family.front().name, patience_seconds);
  return false;
}

}  // namespace roofcast::recorder
