#include "roofcast/sass/decode/driver_bank.hpp"

#include <algorithm>
#include <bit>

#include "roofcast/sass/decode/windows.hpp"

namespace roofcast::sass {
namespace {

constexpr i64 callee_stack_bytes = 4096;

/// Says where the driver puts things in constant bank 0.
struct DriverLayout {
  int block, grid, shared_window, local_window, stack_top, dynamic_shared, parameter_pointer, parameters;
  int grid_workspace;  ///< A cooperative launch has the high word of its address here, then the low one.
};

DriverLayout driver_layout(int architecture) {
  if (architecture >= 100) return {0x360, 0x370, 0x2f0, 0x2f8, 0x37c, 0x2ac, 0x348, 0x380, 0x254};
  if (architecture >= 90) return {0x0, 0xc, 0x18, 0x20, 0x28, 0x2c, 0x198, 0x210, 0x44};
  return {0x0, 0xc, 0x18, 0x20, 0x28, 0x2c, 0x40, 0x160, 0x8c};
}

/// Writes what the special registers of clusters are read from, which exist from sm_90 on.
void write_cluster(std::string& bank, int architecture, const BoundLaunch& launch) {
  struct ClusterLayout {
    int is_explicit, extents, reciprocals, counts, blocks;
  };
  if (architecture < 90) return;
  const ClusterLayout at = architecture >= 100 ? ClusterLayout{0x36c, 0x200, 0x210, 0x220, 0x22c}
                                               : ClusterLayout{0x140, 0x144, 0x150, 0x15c, 0x188};
  const std::array extents{launch.cluster.x, launch.cluster.y, launch.cluster.z},
      grid{launch.grid.x, launch.grid.y, launch.grid.z};
  for (int axis = 0; axis < std::ssize(grid); ++axis) {
    // The reciprocal is rounded up, since the code truncates its product with a block's index.
    const double exact = 1 / static_cast<double>(extents[axis]);
    const auto nearest = static_cast<float>(exact);
    write_number(bank, at.extents + 4 * axis, extents[axis], 4);
    write_number(bank, at.reciprocals + 4 * axis, std::bit_cast<u32>(nearest) + (nearest < exact ? 1 : 0), 4);
    write_number(bank, at.counts + 4 * axis, grid[axis] / extents[axis], 4);
  }
  write_number(bank, at.blocks, launch.cluster.count(), 4);
  write_number(bank, at.is_explicit, launch.cluster.count() > 1 ? 1 : 0, 4);
}

}  // namespace

void write_bytes(std::string& bank, i64 offset, std::string_view bytes) {
  if (offset < 0 || offset + bytes.size() > constant_bank_bytes) return;
  if (bank.size() < offset + bytes.size()) bank.resize(offset + bytes.size());
  bank.replace(offset, bytes.size(), bytes);
}

void write_number(std::string& bank, i64 offset, u64 value, int bytes) {
  std::string text;
  for (int i = 0; i < bytes; ++i) text += static_cast<char>(value >> 8 * i);
  write_bytes(bank, offset, text);
}

i64 stack_bytes(const DecodedKernel& kernel) {
  return kernel.code.resources.local_bytes + (kernel.functions.size() > 1 ? callee_stack_bytes : 0);
}

int parameter_pointer_offset(int architecture) { return driver_layout(architecture).parameter_pointer; }

int constant_pointer_offset(int architecture) { return architecture >= 100 ? 0x120 : architecture >= 90 ? 0xd0 : 0x50; }

std::string parameter_bank(const DecodedKernel& kernel, const BoundLaunch& launch, u64 grid_workspace) {
  const KernelCode& code = kernel.code;
  const DriverLayout at = driver_layout(code.architecture);
  std::string bank;
  for (const auto& [offset, size] : {std::pair{at.block, launch.block}, std::pair{at.grid, launch.grid}}) {
    write_number(bank, offset, size.x, 4);
    write_number(bank, offset + 4, size.y, 4);
    write_number(bank, offset + 8, size.z, 4);
  }
  write_number(bank, at.shared_window, start_of(shared_region), 8);
  write_number(bank, at.local_window, start_of(local_region), 8);
  write_number(bank, at.stack_top, stack_bytes(kernel), 4);
  write_number(bank, at.dynamic_shared, launch.dynamic_shared_bytes, 4);
  // Before sm_90 this is the address of the bank, and code adds the place of the parameters itself.
  write_number(bank, at.parameter_pointer, start_of(parameter_region) + (code.architecture >= 90 ? at.parameters : 0),
               8);
  write_cluster(bank, code.architecture, launch);
  write_number(bank, at.grid_workspace, std::rotl(grid_workspace, 32), 8);
  // From sm_100 on, code may also look for it at a distance that SR_CgaSize sets.
  constexpr int cluster_distance_bytes = 0xa0;
  if (code.architecture >= 100)
    write_number(bank, at.grid_workspace - cluster_distance_bytes, std::rotl(grid_workspace, 32), 8);
  for (std::size_t i = 0; i < std::min(code.parameters.size(), launch.parameters.size()); ++i)
    write_bytes(bank, code.parameters[i].offset_bytes, launch.parameters[i]);
  return bank;
}

}  // namespace roofcast::sass
