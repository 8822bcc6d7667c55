// Kernels whose threads and blocks work together.
#include <cooperative_groups.h>

#include <cstdio>

namespace groups = cooperative_groups;
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define KERNEL extern "C" __global__ void

KERNEL block_sums(const int* in, int* out, int n) {
  __shared__ int part[256];
  if (threadIdx.x >= 250) return;
  part[threadIdx.x] = THREAD < n ? in[THREAD] : 0;
  for (int half = 128; __syncthreads(), half > 0; half /= 2) {
    if (threadIdx.x < half && threadIdx.x + half < 250) part[threadIdx.x] += part[threadIdx.x + half];
  }
  const int odd = __syncthreads_count(part[threadIdx.x] != 0 && threadIdx.x % 2);
  if (threadIdx.x == 0) out[2 * blockIdx.x] = part[0], out[2 * blockIdx.x + 1] = odd;
}

KERNEL every_thread_locks(int* lock, volatile int* total) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  *total = *total + 3;
  __threadfence();
  atomicExch(lock, 0);
}

KERNEL rotate_across_grid(int* values, int rounds) {
  const int threads = gridDim.x * blockDim.x;
  for (int round = 0; round < rounds; ++round) {
    const int taken = values[(THREAD + 100) % threads];
    groups::this_grid().sync();
    values[THREAD] = taken;
    groups::this_grid().sync();
  }
}

KERNEL wait_for_later_block(volatile int* flags) {
  if (threadIdx.x != 0) return;
  while (blockIdx.x + 1 < gridDim.x && flags[blockIdx.x + 1] == 0) {
  }
  flags[blockIdx.x] = blockIdx.x + 1 < gridDim.x ? flags[blockIdx.x + 1] + 1 : 1;
}

KERNEL hand_over(int* out) {
  __shared__ int mail[32];
  for (int round = 0; round < 3; ++round) {
    if (threadIdx.x >= 32) {
      mail[threadIdx.x - 32] = round + threadIdx.x;
      asm volatile("bar.arrive 1, 64; bar.sync 2, 64;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      out[threadIdx.x] += mail[threadIdx.x];
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
}

__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ __noinline__ int doubled(int n) { return 2 * n; }
__device__ int (*functions[])(int) = {fibonacci, doubled};

KERNEL calls(int* values) {
  int squares[16];
  for (int i = 0; i < 16; ++i) squares[i] = i * i;
  const int own = values[threadIdx.x], result = functions[own % 2](own) + squares[own];
  values[threadIdx.x] = __shfl_xor_sync(~0u, result, 1);
}

KERNEL mixed_atomics(const int* keys, float* sums, unsigned long long* largest, int* list, int* length) {
  __shared__ float own[4];
  if (threadIdx.x < 4) own[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(own + keys[THREAD] % 4, 1.5f);
  atomicMax(largest, static_cast<unsigned long long>(keys[THREAD]) << 33);
  if (keys[THREAD] % 3 == 0) list[atomicAdd(length, 1)] = keys[THREAD];
  __syncthreads();
  if (threadIdx.x < 4) atomicAdd(sums + threadIdx.x, own[threadIdx.x]);
}

KERNEL greet(const double* x) {
  if (threadIdx.x % 32 == 1) printf("%s %3d: %.2f %lld%%\n", "thread", THREAD, x[0], 1LL << 40);
}

KERNEL work_and_flag(float* x, int* flag, const int* index, int n) {
  float v = x[index[THREAD]];
  for (int i = 0; i < n; ++i) v = v * v + 0.5f;
  x[THREAD] = v;
  *flag = n;
}

#if __CUDA_ARCH__ >= 900
KERNEL __cluster_dims__(2) swap_in_cluster(int* values) {
  __shared__ int own[64];
  const groups::cluster_group cluster = groups::this_cluster();
  own[threadIdx.x] = values[THREAD];
  cluster.sync();
  values[THREAD] = cluster.map_shared_rank(own, cluster.block_rank() ^ 1)[threadIdx.x];
  cluster.sync();
}
#endif
