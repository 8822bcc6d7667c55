// A graph network's attention scores: the dot product of the features at the two ends of each edge, by LANES threads.
#include <cuda_fp16.h>

struct alignas(16) Chunk {
  __half2 pairs[4];
};

extern "C" __global__ void sddmm(const int* sources, const int* targets, const Chunk* queries, const Chunk* keys,
                                 float* scores, int chunks) {
  int edge = (blockIdx.x * blockDim.x + threadIdx.x) / LANES, lane = threadIdx.x % LANES;
  int source = sources[edge], target = targets[edge];
  float sum = 0;
  for (int i = lane; i < chunks; i += LANES) {
    Chunk q = queries[source * chunks + i], k = keys[target * chunks + i];
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      float2 a = __half22float2(q.pairs[j]), b = __half22float2(k.pairs[j]);
      sum += a.x * b.x + a.y * b.y;
    }
  }
  for (int distance = LANES / 2; distance; distance /= 2) sum += __shfl_xor_sync(~0u, sum, distance);
  if (lane == 0) scores[edge] = sum * rsqrtf(8.0f * chunks);
}
