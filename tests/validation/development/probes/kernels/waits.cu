// Work that waits: for a timer, for the other blocks, or for the block before.
extern "C" __global__ void sleep(unsigned nanoseconds, int rounds) {
  for (int round = 0; round < rounds; ++round) __nanosleep(nanoseconds);
}

extern "C" __global__ void fenced_stores(int* out, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    out[blockIdx.x * blockDim.x + threadIdx.x] = round;
    __threadfence();
  }
}

// Each block sums a part, and the last one to finish sums the parts, `step` threads at a time.
__device__ unsigned finished;
extern "C" __global__ void last_block_sums(const float* x, volatile float* parts, int n, int step) {
  __shared__ bool last;
  __shared__ float warps[32];
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += x[i];
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_xor_sync(~0u, sum, gap);
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int warp = 1; warp < blockDim.x / 32; ++warp) sum += warps[warp];
    parts[blockIdx.x] = sum;
    __threadfence();
    last = atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (!last || threadIdx.x >= step) return;
  sum = 0;
#pragma unroll 1
  for (int i = threadIdx.x; i < gridDim.x; i += step) sum += parts[i];
  parts[gridDim.x + threadIdx.x] = sum;
}
