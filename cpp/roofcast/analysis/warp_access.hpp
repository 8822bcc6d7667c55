#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "roofcast/base/geometry.hpp"
#include "roofcast/device/device.hpp"
#include "roofcast/workload/access.hpp"

namespace roofcast {

/// Gives each lane's element, which is unset for a lane that takes no part.
using LaneIndices = std::vector<std::optional<std::int64_t>>;

/// Holds an index as it stands in a kernel.
struct IndexExpression {
  std::string index;
  std::string active;         ///< A thread makes the access under this condition, or always if it is empty.
  std::optional<Dim3> block;  ///< If it is unset, the block is one warp along x.
  std::int64_t warp = 0;      ///< Warps are numbered within the block.
  std::map<std::string, double> constants;
};

LaneIndices lane_indices(const IndexExpression& expression);

/// Accepts global, local, shared or constant.
Space parse_access_space(std::string_view name);

/// Gives a load unless one of the two is set. Throws if both are.
Direction access_direction(bool store, bool atomic);

struct WarpAccessQuery {
  Space space = Space::global;
  Direction direction = Direction::load;
  int width_bytes = 4;
  std::int64_t offset_bytes = 0;  ///< Element 0 lies this far from a 256-byte boundary.
  LaneIndices indices;
};

/// Tells where one active lane's first byte lies.
struct LanePlace {
  int lane = 0;
  std::int64_t index = 0;
  std::int64_t address = 0;  ///< In local memory, the lanes' words are already interleaved.
  std::int64_t sector = 0;
  std::int64_t line = 0;
  int bank = 0;
  int wavefront = 0;  ///< This pass serves the lane, in shared and constant memory.
};

/// Tells what one warp's access costs. Figures that its space does not have are 0.
struct WarpAccess {
  WarpAccessQuery query;
  std::vector<LanePlace> lanes;
  int word_stride_bytes = bank_bytes;  ///< The words of one wide lane lie this far apart.
  int useful_bytes = 0;
  int sectors = 0;
  int ideal_sectors = 0;
  int partial_sectors = 0;
  int lines = 0;
  int wavefronts = 0;
  int ideal_wavefronts = 0;
  int broadcast_lanes = 0;  ///< These lanes have the address of an earlier one.
  /// It is useful over moved bytes, or for shared and constant memory, ideal over real wavefronts.
  double efficiency = 0;
  std::string finding;           ///< A sentence or two give the cause of any waste and its cure.
  std::optional<double> cycles;  ///< The access holds its unit this long, if a card was given.
};

/// The counts are the same on every architecture, so the card is optional. Throws if the access is impossible.
WarpAccess warp_access(const WarpAccessQuery& query, const std::optional<Device>& device = {});

}  // namespace roofcast
