// Distributed shared memory. Each block works on that of the block `hop` ranks on, with lanes `stride` words apart.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
constexpr int words = 8192;

template <class Work>
__device__ void on_neighbour(int* out, int hop, int rounds, Work work) {
  __shared__ __align__(16) int own[words];
  const auto cluster = cg::this_cluster();
  for (int i = threadIdx.x; i < words; i += blockDim.x) own[i] = 0;
  cluster.sync();
  int* other = cluster.map_shared_rank(own, (cluster.block_rank() + hop) % cluster.num_blocks());
  int sum = 0;
#pragma unroll 4
  for (int round = 0; round < rounds; ++round) work(other, round, sum);
  cluster.sync();
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum + own[threadIdx.x];
}

#define KERNEL(name) extern "C" __global__ void __cluster_dims__(CLUSTER, 1, 1) name(int* out, int hop, int stride, int rounds)
#define PLACE ((threadIdx.x * stride + round * 32) % words)

KERNEL(remote_load) {
  on_neighbour(out, hop, rounds, [=](int* other, int round, int& sum) { sum += other[PLACE]; });
}
KERNEL(remote_load_wide) {
  on_neighbour(out, hop, rounds, [=](int* other, int round, int& sum) {
    const int4 four = reinterpret_cast<int4*>(other)[PLACE % (words / 4)];
    sum += four.x + four.y + four.z + four.w;
  });
}
KERNEL(remote_chase) {
  on_neighbour(out, hop, rounds, [=](int* other, int, int& sum) { sum = other[sum + threadIdx.x * stride]; });
}
KERNEL(remote_store) {
  on_neighbour(out, hop, rounds, [=](int* other, int round, int&) { other[PLACE] = round; });
}
KERNEL(remote_add) {
  on_neighbour(out, hop, rounds, [=](int* other, int round, int&) { atomicAdd(other + PLACE, round); });
}
KERNEL(cluster_barriers) {
  on_neighbour(out, hop, rounds, [=](int*, int, int&) { cg::this_cluster().sync(); });
}
KERNEL(cluster_arithmetic) {
  float x = threadIdx.x;
  for (int round = 0; round < rounds; ++round) x = x * x + 0.25f;
  if (x == 0.125f) *out = 1;
}
