#include "roofcast/device/memory.hpp"

#include <algorithm>
#include <cmath>

namespace roofcast {
namespace {

/// GDDR6 has no room for check bits, so ECC takes a sixteenth of the memory itself. HBM and GDDR7 have such room.
constexpr double inline_ecc_share = 1.0 / 16;

// The driver keeps a share of its own. These two were fitted on what the H100, the L4 and the RTX 4090 report.
constexpr double driver_fixed_bytes = 280 << 20;
constexpr double driver_share = 0.007;

/// A context holds a stack of 1 KiB for each resident thread. As much again is allowed for its heap, code and tables.
constexpr double context_bytes_per_thread = 2048;

/// Neither estimate takes more than this share, so that a what-if with a tiny memory keeps some.
constexpr double most_withheld_share = 0.25;

bool has_gddr6(const Architecture& architecture) {
  const int capability = architecture.compute_capability;
  return capability == 75 || capability == 86 || capability == 89;
}

}  // namespace

std::int64_t reported_memory_bytes(const Device& device) {
  return std::llround(device.dram.reported_bytes > 0 ? device.dram.reported_bytes : estimated_reported_bytes(device));
}

std::int64_t usable_memory_bytes(const Device& device) {
  const auto reported_bytes = static_cast<double>(reported_memory_bytes(device));
  const double context_bytes = context_bytes_per_thread * device.sm_count * device.architecture.threads_per_sm;
  return std::llround(reported_bytes - std::min(context_bytes, most_withheld_share * reported_bytes));
}

double estimated_reported_bytes(const Device& device) {
  constexpr double granule_bytes = 1 << 10;
  const bool inline_ecc = device.dram.ecc > 0 && has_gddr6(device.architecture);
  const double bytes = device.dram.bytes * (inline_ecc ? 1 - inline_ecc_share : 1);
  const double withheld_bytes = std::min(driver_fixed_bytes + driver_share * bytes, most_withheld_share * bytes);
  return std::ceil((bytes - withheld_bytes) / granule_bytes) * granule_bytes;
}

}  // namespace roofcast
