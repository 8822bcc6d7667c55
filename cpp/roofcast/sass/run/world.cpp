#include "roofcast/sass/run/world.hpp"

#include "roofcast/base/format.hpp"
#include "roofcast/sass/run/machine.hpp"

namespace roofcast::sass {
namespace {

/// Real arrays add to it, since one element of a million may hold most of the work. So do stores that are read
/// back, since only running every iteration shows where they lead.
Effort reserve_for(const DecodedKernel& kernel, const BoundLaunch& launch) {
  constexpr Effort least = 300 * millisecond, most = 4000 * millisecond, per_given_byte = 200;
  Effort reserve = kernel.kept_stores.empty() ? least : most;
  for (const BoundBuffer& each : launch.buffers) {
    if (each.contents.kind == Contents::Kind::data) reserve += per_given_byte * std::min(each.buffer.bytes, most);
  }
  return std::min(reserve, most);
}

}  // namespace

World::World(const DecodedKernel& decoded, const BoundLaunch& bound, bool every_iteration)
    : kernel(decoded),
      launch(bound),
      exhaustive(every_iteration),
      threads(static_cast<int>(bound.block.count())),
      blocks_publish(std::ranges::any_of(decoded.forms, &MemoryForm::publishes)),
      memory(decoded, bound),
      patterns(threads),
      reserve(reserve_for(decoded, bound)),
      branchings(decoded.basic_blocks.size()) {}

World::~World() = default;

Machine& World::scouting_machine() {
  if (!scouting_machine_) scouting_machine_ = std::make_unique<Machine>(*this, max_block_threads);
  return *scouting_machine_;
}

std::string World::place_of(const Instruction& instruction) const {
  const auto& [label, file, line, caller] = instruction.site;
  if (file < 0 || file >= std::ssize(kernel.code.files)) return formatted("at address {:#x}", instruction.address);
  const std::string& path = kernel.code.files[file];
  return formatted("at line {} of {}", line, path.substr(path.find_last_of("/\\") + 1));
}

}  // namespace roofcast::sass
