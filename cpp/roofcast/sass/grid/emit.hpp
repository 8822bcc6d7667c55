#pragma once

#include <vector>

#include "roofcast/sass/grid/block_steps.hpp"
#include "roofcast/sass/grid/overlaps.hpp"
#include "roofcast/workload/workload.hpp"

namespace roofcast::sass {

/// Writes traces out as the classes of a workload, with the sites and buffers that they use.
class Emitter {
 public:
  Emitter(World& world, Workload& workload);

  /// `motions` and `localities` are by form, or empty. `peers` are other blocks of the class, whose lanes may lie
  /// differently.
  BlockClass& add_class(const Probe& probe, const std::vector<GridMotion>& motions,
                        const std::vector<Locality>& localities, const std::vector<const Probe*>& peers);

  std::vector<AccessPlace> tiled;

 private:
  struct Cursor;

  void add_basic_block(const Event& event, Cursor& cursor);
  void add_access(Operation operation, const TracedAccess& traced, Cursor& cursor);
  void add_samples(Access& access, const TracedAccess& traced, Cursor& cursor);
  [[nodiscard]] std::vector<Placement> samples_from_peers(const TracedAccess& access, const Cursor& cursor) const;
  Placement own(const Placement& placement, Cursor& cursor) const;
  int site_of(int instruction);
  int buffer_of(int buffer);

  World& world_;
  Workload& workload_;
  std::vector<int> sites_;    ///< There is one for each instruction.
  std::vector<int> buffers_;  ///< There is one for each of the walk's buffers.
};

}  // namespace roofcast::sass
