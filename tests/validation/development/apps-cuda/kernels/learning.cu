// Layers of neural networks.
#include <cuda_fp16.h>

template <class Join>
__device__ float across_block(float value, Join join) {
  __shared__ float warps[32];
  for (int gap = 16; gap > 0; gap /= 2) value = join(value, __shfl_xor_sync(~0u, value, gap));
  __syncthreads();
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = value;
  __syncthreads();
  value = warps[0];
  for (int warp = 1; warp < blockDim.x / 32; ++warp) value = join(value, warps[warp]);
  return value;
}
__device__ float block_sum(float value) { return across_block(value, [](float a, float b) { return a + b; }); }
__device__ float block_max(float value) { return across_block(value, [](float a, float b) { return fmaxf(a, b); }); }

extern "C" __global__ void rms_backward(const float* x, const float* dy, const float* gain, float* dx, int width) {
  const size_t row = size_t(blockIdx.x) * width;
  float energy = 0, dot = 0;
  for (int i = threadIdx.x; i < width; i += blockDim.x) energy += x[row + i] * x[row + i], dot += dy[row + i] * gain[i] * x[row + i];
  const float scale = rsqrtf(block_sum(energy) / width + 1e-6f), pull = block_sum(dot) * scale * scale / width;
  for (int i = threadIdx.x; i < width; i += blockDim.x) dx[row + i] = scale * (dy[row + i] * gain[i] - pull * x[row + i]);
}

extern "C" __global__ void quantise_rows(const half2* x, char2* out, float* scales, int pairs) {
  const size_t row = size_t(blockIdx.x) * pairs;
  float largest = 0;
  for (int i = threadIdx.x; i < pairs; i += blockDim.x) {
    const float2 v = __half22float2(x[row + i]);
    largest = fmaxf(largest, fmaxf(fabsf(v.x), fabsf(v.y)));
  }
  const float scale = 127 / block_max(largest);
  if (threadIdx.x == 0) scales[blockIdx.x] = scale;
  for (int i = threadIdx.x; i < pairs; i += blockDim.x) {
    const float2 v = __half22float2(x[row + i]);
    out[row + i] = make_char2(__float2int_rn(v.x * scale), __float2int_rn(v.y * scale));
  }
}

extern "C" __global__ void max_pool(const float* in, float* out, int* winners, int side, int count) {
  const int me = blockIdx.x * blockDim.x + threadIdx.x, half_side = side / 2;
  if (me >= count) return;
  const int x = me % half_side, y = me / half_side % half_side, plane = me / half_side / half_side;
  float best = -1e30f;
  int winner = 0;
  for (int j = max(2 * y - 1, 0); j < min(2 * y + 2, side); ++j)
    for (int i = max(2 * x - 1, 0); i < min(2 * x + 2, side); ++i)
      if (const float v = in[(plane * side + j) * side + i]; v > best) best = v, winner = j * side + i;
  out[me] = best;
  winners[me] = winner;
}

extern "C" __global__ void causal_filter(const half* in, const float* taps, half* out, int length) {
  const int t = blockIdx.x * blockDim.x + threadIdx.x, channel = blockIdx.y;
  const size_t row = (size_t(blockIdx.z) * gridDim.y + channel) * length;
  float sum = 0;
  for (int k = 0; k < 4; ++k) sum += t >= k ? taps[4 * channel + k] * __half2float(in[row + t - k]) : 0;
  out[row + t] = __float2half(sum / (1 + __expf(-sum)));
}

extern "C" __global__ void pixel_shuffle(const float* in, float* out, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y, plane = blockIdx.z;
  out[(plane * 2 * side + y) * 2 * side + x] = in[((4 * plane + y % 2 * 2 + x % 2) * side + y / 2) * side + x / 2];
}

extern "C" __global__ void segment_sums(const float* rows, const int* segments, float* sums, int width) {
  const int me = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(sums + segments[me / width] * width + me % width, rows[me]);
}

extern "C" __global__ void running_sums(const float* in, float* out, int length) {
  const size_t row = size_t(blockIdx.x * blockDim.y + threadIdx.y) * length;
  float carried = 0;
  for (int i = threadIdx.x; i < length; i += 32) {
    float sum = in[row + i];
    for (int gap = 1; gap < 32; gap *= 2)
      if (const float before = __shfl_up_sync(~0u, sum, gap); threadIdx.x >= gap) sum += before;
    out[row + i] = sum += carried;
    carried = __shfl_sync(~0u, sum, 31);
  }
}

extern "C" __global__ void dropout(const float4* in, float4* out, unsigned seed) {
  const unsigned me = blockIdx.x * blockDim.x + threadIdx.x;
  uint4 c = {me, 0, 0, 0};
  for (unsigned round = 0, key = seed; round < 10; ++round, key += 0x9E3779B9)
    c = {__umulhi(0xCD9E8D57, c.z) ^ c.y ^ key, 0xCD9E8D57 * c.z, __umulhi(0xD2511F53, c.x) ^ c.w ^ ~key, 0xD2511F53 * c.x};
  const auto keep = [](float v, unsigned bits) { return bits > 429496729 ? v * 1.1111f : 0; };
  const float4 v = in[me];
  out[me] = {keep(v.x, c.x), keep(v.y, c.y), keep(v.z, c.z), keep(v.w, c.w)};
}
