// CUB: quantises, compresses and summarises the readings of many sensors.
#include <cuda_profiler_api.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cub/cub.cuh>
#include <random>
#include <vector>

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

template <typename T>
T* allocate(size_t count) {
  T* pointer;
  check(cudaMalloc(&pointer, count * sizeof(T)));
  return pointer;
}

template <typename T>
T* upload(const std::vector<T>& host) {
  T* pointer = allocate<T>(host.size());
  check(cudaMemcpy(pointer, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
  return pointer;
}

struct Quantise {
  __host__ __device__ int operator()(float reading) const { return int(reading * 2); }
};

struct IsAlarm {
  __host__ __device__ bool operator()(float reading) const { return reading < 15 || reading > 85; }
};

int main() {
  constexpr int sensors = 8192, samples = 2048, n = sensors * samples, bins = 200;
  std::mt19937 random;
  std::uniform_real_distribution<float> level(10, 90), drift(-0.3f, 0.3f);
  std::vector<float> host(n);
  std::vector<int> host_offsets(sensors + 1);
  for (int i = 0; i < n; ++i) host[i] = i % samples ? host[i - 1] + drift(random) : level(random);
  for (int i = 0; i <= sensors; ++i) host_offsets[i] = i * samples;
  const float* readings = upload(host);
  const int* offsets = upload(host_offsets);
  float *sorted = allocate<float>(n), *split = allocate<float>(n), *sums = allocate<float>(sensors);
  float* peak = allocate<float>(1);
  int *codes = allocate<int>(n), *run_codes = allocate<int>(n), *run_lengths = allocate<int>(n);
  int *histogram = allocate<int>(bins), *counts = allocate<int>(2);

  // Calls an algorithm twice: for its scratch size, then to run it.
  void* scratch = nullptr;
  size_t capacity = 0;
  const auto run = [&](auto algorithm) {
    size_t bytes = 0;
    check(algorithm(nullptr, bytes));
    bytes = std::max<size_t>(bytes, 1);
    if (bytes > capacity) {
      check(cudaFree(scratch));
      scratch = allocate<char>(capacity = bytes);
    }
    check(algorithm(scratch, bytes));
  };
  for (int pass = 0; pass < 2; ++pass) {
    if (pass == 1) cudaProfilerStart();
    check(cub::DeviceTransform::Transform(readings, codes, n, Quantise()));
    run([&](void* space, size_t& bytes) {
      return cub::DeviceRunLengthEncode::Encode(space, bytes, codes, run_codes, run_lengths, counts, n);
    });
    run([&](void* space, size_t& bytes) {
      return cub::DeviceHistogram::HistogramEven(space, bytes, readings, histogram, bins + 1, 0.f, 100.f, n);
    });
    run([&](void* space, size_t& bytes) {
      return cub::DeviceSegmentedReduce::Sum(space, bytes, readings, sums, sensors, offsets, offsets + 1);
    });
    run([&](void* space, size_t& bytes) {
      return cub::DeviceSegmentedRadixSort::SortKeys(space, bytes, readings, sorted, n, sensors, offsets, offsets + 1);
    });
    run([&](void* space, size_t& bytes) {
      return cub::DevicePartition::If(space, bytes, readings, split, counts + 1, n, IsAlarm());
    });
    run([&](void* space, size_t& bytes) { return cub::DeviceReduce::Max(space, bytes, readings, peak, n); });
    check(cudaDeviceSynchronize());
  }
  cudaProfilerStop();
  float highest = 0;
  check(cudaMemcpy(&highest, peak, sizeof highest, cudaMemcpyDeviceToHost));
  std::printf("%g\n", highest);
}
