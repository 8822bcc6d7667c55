// Counts values, straight into global memory or first into a block's own bins.
extern "C" __global__ void histogram_global(const int* values, int* bins, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) atomicAdd(&bins[values[i]], 1);
}
extern "C" __global__ void histogram_shared(const int* values, int* bins, int n, int bin_count) {
  extern __shared__ int own[];
  for (int i = threadIdx.x; i < bin_count; i += blockDim.x) own[i] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) atomicAdd(&own[values[i]], 1);
  __syncthreads();
  for (int i = threadIdx.x; i < bin_count; i += blockDim.x) atomicAdd(&bins[i], own[i]);
}
