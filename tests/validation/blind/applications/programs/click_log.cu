// Thrust: groups a click log into visits and summarises them.
#include <cuda_profiler_api.h>
#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <cstdint>
#include <cstdio>
#include <random>
#include <vector>

using Key = std::uint64_t;  // User in the high half, second of the day in the low half.

struct StartsVisit {
  __host__ __device__ Key operator()(Key now, Key before) const { return now - before > 1800; }
};

struct FirstKey {
  __host__ __device__ Key operator()(int user) const { return Key(user) << 32; }
};

struct IsLarge {
  __host__ __device__ bool operator()(float amount) const { return amount > 60; }
};

int main() {
  constexpr int n = 12'000'000, users = 200'000;
  std::mt19937 random;
  std::exponential_distribution<float> spend(0.05f);
  std::vector<Key> host_keys(n);
  std::vector<float> host_amounts(n);
  for (int i = 0; i < n; ++i) {
    const Key user = random() % users;
    host_keys[i] = user << 32 | random() % 86400;
    host_amounts[i] = spend(random);
  }
  thrust::device_vector<Key> keys(n), visits(n), visit_ids(n), large(n);
  thrust::device_vector<float> amounts(n), running(n), totals(n);
  thrust::device_vector<int> offsets(users + 1);
  const auto first_keys = thrust::make_transform_iterator(thrust::counting_iterator<int>(0), FirstKey());
  for (int pass = 0; pass < 2; ++pass) {
    keys = host_keys;
    amounts = host_amounts;
    if (pass == 1) cudaProfilerStart();
    thrust::sort_by_key(keys.begin(), keys.end(), amounts.begin());
    thrust::lower_bound(keys.begin(), keys.end(), first_keys, first_keys + users + 1, offsets.begin());
    thrust::adjacent_difference(keys.begin(), keys.end(), visits.begin(), StartsVisit());
    thrust::inclusive_scan(visits.begin(), visits.end(), visits.begin());
    thrust::inclusive_scan_by_key(visits.begin(), visits.end(), amounts.begin(), running.begin());
    thrust::reduce_by_key(visits.begin(), visits.end(), amounts.begin(), visit_ids.begin(), totals.begin());
    thrust::copy_if(keys.begin(), keys.end(), amounts.begin(), large.begin(), IsLarge());
    thrust::max_element(running.begin(), running.end());
  }
  cudaProfilerStop();
  std::printf("%g\n", float(totals[0]));
}
