#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "roofcast/analysis/occupancy.hpp"
#include "roofcast/device/device.hpp"
#include "roofcast/loading/load.hpp"
#include "roofcast/logs/records.hpp"

namespace roofcast {

struct InspectOptions {
  LoadOptions load{};  ///< Its name keeps only the kernels that match.
  std::vector<Device> devices{};
  std::optional<Dim3> block{};  ///< If unset, each kernel takes its launch bound, or else 256.
  std::int64_t dynamic_shared_bytes = 0;
};

struct KernelOccupancy {
  std::string kernel;
  std::string device;
  std::string arch;    ///< It comes from the record that gave the resources.
  bool exact = false;  ///< If set, the card runs the code of that record.
  int block_threads = 0;
  Occupancy occupancy;
  std::string refusal;  ///< It says why the block cannot launch.
};

struct Inspection {
  std::string path;
  std::vector<KernelRecord> kernels;
  std::vector<KernelOccupancy> occupancies;
  std::vector<std::string> warnings;
};

/// Returns the kernels of a build log, resource dump, source, PTX file, cubin, binary or disassembly. Source and PTX
/// are compiled for the devices. Throws, with the cause, if no kernel is sound.
Inspection inspect(const std::string& path, const InspectOptions& options = {});

}  // namespace roofcast
