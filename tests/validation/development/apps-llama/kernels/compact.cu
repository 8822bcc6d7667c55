// Packs each block's values that pass a threshold to the front of its part of the output.
extern "C" __global__ void compact(const float* in, float* out, int* counts, float threshold) {
  __shared__ int kept;
  if (threadIdx.x == 0) kept = 0;
  __syncthreads();
  float value = in[blockIdx.x * blockDim.x + threadIdx.x];
  unsigned votes = __ballot_sync(~0u, value > threshold), lane = threadIdx.x % 32;
  int first = __shfl_sync(~0u, lane == 0 ? atomicAdd(&kept, __popc(votes)) : 0, 0);
  if (value > threshold) out[blockIdx.x * blockDim.x + first + __popc(votes & ((1u << lane) - 1))] = value;
  __syncthreads();
  if (threadIdx.x == 0) counts[blockIdx.x] = kept;
}
