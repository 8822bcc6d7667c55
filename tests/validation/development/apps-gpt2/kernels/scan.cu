// Inclusive prefix sums within each block: by doubling in shared memory, or by shuffles.
extern "C" __global__ void scan_shared(const float* in, float* out) {
  __shared__ float sums[2][1024];
  int t = threadIdx.x, side = 0;
  sums[0][t] = in[blockIdx.x * blockDim.x + t];
  for (int reach = 1; reach < blockDim.x; reach *= 2, side ^= 1) {
    __syncthreads();
    sums[side ^ 1][t] = sums[side][t] + (t >= reach ? sums[side][t - reach] : 0);
  }
  out[blockIdx.x * blockDim.x + t] = sums[side][t];
}
__device__ float warp_scan(float v) {
  for (int reach = 1; reach < 32; reach *= 2) {
    float lower = __shfl_up_sync(~0u, v, reach);
    if (threadIdx.x % 32 >= reach) v += lower;
  }
  return v;
}
extern "C" __global__ void scan_shuffle(const float* in, float* out) {
  __shared__ float totals[32];
  int t = threadIdx.x;
  float v = warp_scan(in[blockIdx.x * blockDim.x + t]);
  if (t % 32 == 31) totals[t / 32] = v;
  __syncthreads();
  if (t < 32) totals[t] = warp_scan(t < blockDim.x / 32 ? totals[t] : 0);
  __syncthreads();
  out[blockIdx.x * blockDim.x + t] = v + (t >= 32 ? totals[t / 32 - 1] : 0);
}
