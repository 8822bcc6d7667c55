// The time and memory of one prediction, as the grid or the trip count grows. Run it in the project's root.
#include <benchmark/benchmark.h>

#include <atomic>
#include <cstdlib>
#include <new>

#include "roofcast/base/format.hpp"
#include "roofcast/device/catalog.hpp"
#include "roofcast/loading/load.hpp"
#include "roofcast/model/predict.hpp"

namespace {
std::atomic<std::size_t> allocated_bytes{0};
}

// The process's peak memory would hide a prediction's own, so count what it allocates.
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  allocated_bytes.fetch_add(bytes, std::memory_order_relaxed);
  if (void* memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace roofcast {
namespace {

void measure_prediction(benchmark::State& state, const Kernel& kernel, const Launch& launch) {
  const Device device = find_device("a100");
  const auto predict_once = [&] { benchmark::DoNotOptimize(predict(kernel.workload(device, launch), device)); };
  predict_once();  // Compiles the kernel.
  const std::size_t before = allocated_bytes;
  while (state.KeepRunning()) predict_once();
  state.counters["bytes"] = static_cast<double>(allocated_bytes - before) / static_cast<double>(state.iterations());
}

void measure_softmax(benchmark::State& state, std::int64_t rows, std::int64_t width) {
  const Argument matrix{formatted("f32[{}]", rows * width)};
  const Launch launch{Dim3{rows}, Dim3{256}, {matrix, matrix, {std::to_string(width)}}};
  measure_prediction(state, *load("models/kernels/softmax.cu"), launch);
}

void grid(benchmark::State& state) { measure_softmax(state, 4096 * state.range(), 32768); }
void trips(benchmark::State& state) { measure_softmax(state, 4096, 32768 * state.range()); }

void grid_and_trips(benchmark::State& state) {
  const std::int64_t side = 4096 * state.range();
  const Argument matrix{formatted("f32[{}]", side * side)};
  const Launch launch{Dim3{side / 32, side / 32}, Dim3{32, 32}, {matrix, matrix, matrix, {std::to_string(side)}}};
  measure_prediction(
      state, *load("tests/validation/development/reference/kernels/matmul.cu", {"matmul_tiled", {{"TILE", "32"}}}),
      launch);
}

BENCHMARK(grid)->Arg(1)->Arg(10);
BENCHMARK(trips)->Arg(1)->Arg(10);
BENCHMARK(grid_and_trips)->Arg(1)->Arg(10);

}  // namespace
}  // namespace roofcast
