// The executor's warp instructions a second, on one core and on all. Run it in the project's root.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <random>

#include "roofcast/base/files.hpp"
#include "roofcast/execution/executable.hpp"
#include "roofcast/listing/listing.hpp"
#include "roofcast/toolchain/nvcc.hpp"
#include "roofcast/toolchain/nvdisasm.hpp"

namespace roofcast::execution {
namespace {

template <class Number>
std::string bytes_of(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

void measure_execution(benchmark::State& state, const char* kernel, bool on_all_cores) {
  constexpr int threads = 1 << 18, block = 256, architecture = 90;
  constexpr std::uint64_t keys_address = std::uint64_t{1} << 46, out_address = keys_address + (1 << 30);
  const std::string path = "tests/benchmarks/execution.cu";
  static const std::string listing =
      toolchain::disassemble_all(toolchain::compile({path, ".", read_file(path)}, {architecture}).cubin, path);
  const KernelCode code = read_kernel(listing, kernel);
  const Executable executable(code);

  // As floats, the keys lie between 1 and 2.
  std::vector<std::uint32_t> keys(threads), out(threads);
  std::ranges::generate(keys, [random = std::mt19937()]() mutable { return 0x3f800000 + (random() >> 9); });
  Launch launch{
      {Dim3{threads / block}, Dim3{block}, 0, {bytes_of(keys_address), bytes_of(out_address), bytes_of(threads)}}};
  launch.segments = {{keys_address, threads * sizeof keys[0], reinterpret_cast<std::byte*>(keys.data())},
                     {out_address, threads * sizeof out[0], reinterpret_cast<std::byte*>(out.data()), true}};
  Goal goal;
  for (const GlobalAccess& access : executable.accesses({})) {
    if (access.writes) goal.stored.insert(access.instruction);
  }
  Options options;
  if (on_all_cores) options.watch = [](std::int64_t /*instructions*/) { return true; };
  std::int64_t instructions = 0;
  while (state.KeepRunning()) instructions += executable.run(goal, launch, options).instructions;
  state.SetItemsProcessed(instructions);
}

[[maybe_unused]] const bool registered = [] {
  for (const char* kernel : {"stencil", "reduction", "oscillators", "search", "scan", "pairs"}) {
    benchmark::RegisterBenchmark(("execute/" + std::string(kernel)).c_str(), measure_execution, kernel, false);
    benchmark::RegisterBenchmark(("execute_on_all/" + std::string(kernel)).c_str(), measure_execution, kernel, true)
        ->UseRealTime();
  }
  return true;
}();

}  // namespace
}  // namespace roofcast::execution
