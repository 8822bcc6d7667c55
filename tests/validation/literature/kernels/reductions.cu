// Sums. A thread first adds up its items, one block width apart; the kernels differ in how a block combines them.

constexpr int BLOCK = 256;

template <int ITEMS>
__device__ float sum_of_items(const float* in) {
  float sum = 0;
#pragma unroll
  for (int j = 0; j < ITEMS; ++j) sum += in[(blockIdx.x * ITEMS + j) * blockDim.x + threadIdx.x];
  return sum;
}

// Halves the live words until `remaining` are left.
__device__ void halve(float* words, unsigned threads, unsigned remaining) {
  for (unsigned distance = threads / 2; distance >= remaining; distance /= 2) {
    if (threadIdx.x < distance) words[threadIdx.x] += words[threadIdx.x + distance];
    __syncthreads();
  }
}

__device__ void finish_in_one_warp(volatile float* words) {
  if (threadIdx.x >= 32) return;
#pragma unroll
  for (int distance = 32; distance > 0; distance /= 2) words[threadIdx.x] += words[threadIdx.x + distance];
}

__global__ void reduce_modulo(const float* in, float* out) {
  __shared__ float words[BLOCK];
  words[threadIdx.x] = sum_of_items<1>(in);
  __syncthreads();
  for (unsigned distance = 1; distance < blockDim.x; distance *= 2) {
    if (threadIdx.x % (2 * distance) == 0) words[threadIdx.x] += words[threadIdx.x + distance];
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = words[0];
}

__global__ void reduce_strided(const float* in, float* out) {
  __shared__ float words[BLOCK];
  words[threadIdx.x] = sum_of_items<1>(in);
  __syncthreads();
  for (unsigned distance = 1; distance < blockDim.x; distance *= 2) {
    if (unsigned at = 2 * distance * threadIdx.x; at < blockDim.x) words[at] += words[at + distance];
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = words[0];
}

template <int ITEMS>
__global__ void reduce_halving(const float* in, float* out) {
  __shared__ float words[BLOCK];
  words[threadIdx.x] = sum_of_items<ITEMS>(in);
  __syncthreads();
  halve(words, blockDim.x, 1);
  if (threadIdx.x == 0) out[blockIdx.x] = words[0];
}
template __global__ void reduce_halving<1>(const float*, float*);
template __global__ void reduce_halving<2>(const float*, float*);

template <int ITEMS>
__global__ void reduce_last_warp(const float* in, float* out) {
  __shared__ float words[BLOCK];
  words[threadIdx.x] = sum_of_items<ITEMS>(in);
  __syncthreads();
  halve(words, blockDim.x, 64);
  finish_in_one_warp(words);
  if (threadIdx.x == 0) out[blockIdx.x] = words[0];
}
template __global__ void reduce_last_warp<2>(const float*, float*);

template <int ITEMS>
__global__ void reduce_unrolled(const float* in, float* out) {
  __shared__ float words[BLOCK];
  words[threadIdx.x] = 0;
#pragma unroll
  for (int j = 0; j < ITEMS; ++j) words[threadIdx.x] += in[(blockIdx.x * ITEMS + j) * BLOCK + threadIdx.x];
  __syncthreads();
  halve(words, BLOCK, 64);
  finish_in_one_warp(words);
  if (threadIdx.x == 0) out[blockIdx.x] = words[0];
}
template __global__ void reduce_unrolled<2>(const float*, float*);
template __global__ void reduce_unrolled<128>(const float*, float*);

template <int LANES>
__device__ float sum_of_lanes(float value) {
#pragma unroll
  for (int distance = LANES / 2; distance > 0; distance /= 2) value += __shfl_down_sync(~0u, value, distance);
  return value;
}

template <int ITEMS>
__global__ void reduce_shuffle(const float* in, float* out) {
  __shared__ float warp_sums[BLOCK / 32];
  float sum = sum_of_lanes<32>(sum_of_items<ITEMS>(in));
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 32) sum = sum_of_lanes<BLOCK / 32>(threadIdx.x < BLOCK / 32 ? warp_sums[threadIdx.x] : 0);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}
template __global__ void reduce_shuffle<128>(const float*, float*);

// The sum of a, or with DOT of a * b.
template <int ITEMS, int DOT>
__global__ void sum_atomic(const float* a, const float* b, float* total, int n) {
  __shared__ float words[1024];
  float sum = 0;
#pragma unroll
  for (int j = 0; j < ITEMS; ++j)
    if (int i = (blockIdx.x * ITEMS + j) * blockDim.x + threadIdx.x; i < n) sum += DOT ? a[i] * b[i] : a[i];
  words[threadIdx.x] = sum;
  __syncthreads();
  halve(words, blockDim.x, 1);
  if (threadIdx.x == 0) atomicAdd(total, words[0]);
}
template __global__ void sum_atomic<2, 0>(const float*, const float*, float*, int);
template __global__ void sum_atomic<8, 0>(const float*, const float*, float*, int);
template __global__ void sum_atomic<2, 1>(const float*, const float*, float*, int);
template __global__ void sum_atomic<8, 1>(const float*, const float*, float*, int);

__global__ void stream_dot(const double* a, const double* b, double* out, int n) {
  __shared__ double words[1024];
  words[threadIdx.x] = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) words[threadIdx.x] += a[i] * b[i];
  for (int distance = blockDim.x / 2; distance > 0; distance /= 2) {
    __syncthreads();
    if (threadIdx.x < distance) words[threadIdx.x] += words[threadIdx.x + distance];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = words[0];
}
