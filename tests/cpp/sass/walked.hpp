#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "roofcast/base/files.hpp"
#include "roofcast/listing/listing.hpp"
#include "roofcast/sass/arguments/arguments.hpp"
#include "roofcast/sass/walk.hpp"
#include "roofcast/toolchain/nvcc.hpp"
#include "roofcast/toolchain/nvdisasm.hpp"
#include "roofcast/toolchain/tools.hpp"
#include "roofcast/workload/program.hpp"

namespace roofcast::sass {

inline bool can_compile() { return toolchain::has_tool("nvcc") && toolchain::has_tool("nvdisasm"); }

/// A kernel from tests/cpp/sass/kernels. Each file is compiled once for each architecture.
inline KernelCode compiled(const std::string& file, const std::string& name, int architecture) {
  static std::map<std::pair<std::string, int>, std::string> listings;
  std::string& listing = listings[{file, architecture}];
  if (listing.empty()) {
    const std::string path = "tests/cpp/sass/kernels/" + file, folder = std::filesystem::absolute(path).parent_path();
    listing =
        toolchain::disassemble_all(toolchain::compile({path, folder, read_file(path)}, {architecture}).cubin, path);
  }
  return read_kernel(listing, name);
}

inline Workload walked(const KernelCode& code, Dim3 grid, Dim3 block, const std::vector<std::string>& args,
                       WalkOptions options = {}) {
  Launch launch{grid, block};
  for (const std::string& text : args) launch.args.push_back({text});
  return walk(decode(code), sass::bind(code, launch), options);
}

struct Counts {
  double instructions = 0;
  double accessing_lanes = 0;
  double accesses = 0;  ///< by warps
};

/// The sum of `amount(operation)` over all that the launch's warps issue.
template <class Amount>
double sum_over_warps(const Workload& workload, const Amount& amount) {
  double sum = 0;
  for (const BlockClass& block : workload.classes) {
    const std::vector<double> iterations = iterations_of(block);
    for (std::size_t i = 0; i < iterations.size(); ++i) {
      const Operation& operation = block.operations[i];
      sum += block.blocks * iterations[i] * operation.count * warps_executing(operation, workload.warps_per_block()) *
             amount(operation);
    }
  }
  return sum;
}

inline Counts counts_of(const Workload& workload) {
  return {sum_over_warps(workload, [](const Operation&) { return 1; }),
          sum_over_warps(workload, [](const Operation& each) { return each.access < 0 ? 0 : each.active_lanes; }),
          sum_over_warps(workload, [](const Operation& each) { return each.access >= 0; })};
}

inline bool any_holds(const std::vector<std::string>& sentences, const std::string& words) {
  return std::ranges::any_of(sentences, [&](const std::string& each) { return each.find(words) != std::string::npos; });
}

inline bool assumes(const Workload& workload, const std::string& words) {
  return any_holds(workload.assumptions, words);
}
inline bool warns(const Workload& workload, const std::string& words) { return any_holds(workload.warnings, words); }

}  // namespace roofcast::sass
