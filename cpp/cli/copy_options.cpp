#include "copy_options.hpp"

#include "roofcast/base/format.hpp"

namespace roofcast::cli {

Options HostOptions::options() {
  return {
      {memory, "--memory", "KIND", "Host memory: pinned (default), pageable, unified (by page faults) or prefetched"},
      {link, "--link", "LINK", "Another link than the card's: pcie3, pcie4, pcie5, nvlink2 or nvlink-c2c"}};
}

Options CopyOptions::options() {
  return Options{{to_device_bytes, "--to-device", "Add a copy from the host before the kernel"},
                 {to_host_bytes, "--to-host", "Add a copy to the host after it"},
                 {overlap, "--overlap", "Cut the work into chunks, and copy some while others run"}} +
         host.options();
}

void CopyOptions::apply(Job& job) const {
  const bool sized = to_device_bytes || to_host_bytes;
  if (!sized && !overlap && !host.memory && !host.link) return;
  KernelStep* step = job.single_launch();
  if (step == nullptr) fail("the options for copies are for a single launch: put them in a step of {}", job.path);
  if (!sized && !step->has_copies()) {
    fail("--overlap, --memory and --link describe copies: give --to-device or --to-host too");
  }
  Copies& copies = step->copies;
  if (to_device_bytes) copies.to_device_bytes = static_cast<double>(*to_device_bytes);
  if (to_host_bytes) copies.to_host_bytes = static_cast<double>(*to_host_bytes);
  if (host.memory) copies.memory = parse_host_memory(*host.memory);
  copies.overlapped |= overlap;
  step->link = host.link.value_or(step->link);
}

}  // namespace roofcast::cli
