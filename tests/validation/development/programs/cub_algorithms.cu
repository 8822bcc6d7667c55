// Thrust's and CUB's algorithms whose blocks wait for each other, on other types and sizes than the pipeline's.
#include <cuda_profiler_api.h>
#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/merge.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

struct IsOdd {
  __host__ __device__ bool operator()(int x) const { return x & 1; }
};

struct ByMagnitude {
  __host__ __device__ bool operator()(float x, float y) const { return fabsf(x) < fabsf(y); }
};

template <typename T>
std::vector<T> drawn(int count, std::uint64_t below) {
  std::mt19937_64 random;
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(random() % below);
  return values;
}

int main() {
  constexpr int large = 1 << 24, small = 1 << 21;
  const auto host_keys = drawn<unsigned>(large, 1ULL << 32);
  const auto host_long_keys = drawn<std::uint64_t>(small, ~0ULL);
  const auto host_floats = drawn<float>(small, 1 << 20);
  auto host_groups = drawn<int>(large / 2, large / 16);
  std::sort(host_groups.begin(), host_groups.end());
  thrust::device_vector<int> numbers = drawn<int>(large, 100), groups = host_groups, out(large), more(large);
  thrust::device_vector<double> doubles(small * 2, 1.5), sums(small * 2);
  for (int pass = 0; pass < 2; ++pass) {
    thrust::device_vector<unsigned> keys = host_keys;
    thrust::device_vector<std::uint64_t> long_keys = host_long_keys;
    thrust::device_vector<float> floats = host_floats;
    if (pass == 1) cudaProfilerStart();
    thrust::sort(keys.begin(), keys.end());
    thrust::sort(long_keys.begin(), long_keys.end());
    thrust::sort(floats.begin(), floats.end(), ByMagnitude());
    thrust::exclusive_scan(numbers.begin(), numbers.end(), out.begin());
    thrust::inclusive_scan(doubles.begin(), doubles.end(), sums.begin());
    thrust::copy_if(numbers.begin(), numbers.end(), out.begin(), IsOdd());
    thrust::unique_copy(groups.begin(), groups.end(), out.begin());
    thrust::reduce_by_key(groups.begin(), groups.end(), numbers.begin(), out.begin(), more.begin());
    thrust::inclusive_scan_by_key(groups.begin(), groups.end(), numbers.begin(), out.begin());
    thrust::merge(groups.begin(), groups.end(), groups.begin(), groups.end(), out.begin());
    thrust::lower_bound(groups.begin(), groups.end(), numbers.begin(), numbers.begin() + small, out.begin());
    thrust::adjacent_difference(numbers.begin(), numbers.end(), out.begin());
    thrust::count_if(numbers.begin(), numbers.end(), IsOdd());
    thrust::max_element(doubles.begin(), doubles.end());
    if (pass == 1) cudaProfilerStop();
  }
}
