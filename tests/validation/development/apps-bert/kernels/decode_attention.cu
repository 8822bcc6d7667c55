// One query per head against its cache of keys and values. Each warp takes every eighth token.
#include <cuda_fp16.h>
extern "C" __global__ void decode_attention(const float2* queries, const half2* keys, const half2* values, float2* out, int tokens) {
  __shared__ float2 partial[8][32];
  __shared__ float weights[8];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  float2 q = queries[blockIdx.x * 32 + lane], sum = {};
  float weight = 0;
  for (int t = warp; t < tokens; t += 8) {
    size_t i = ((size_t)blockIdx.x * tokens + t) * 32 + lane;
    float2 key = __half22float2(keys[i]), value = __half22float2(values[i]);
    float score = q.x * key.x + q.y * key.y;
    for (int s = 16; s > 0; s /= 2) score += __shfl_xor_sync(~0u, score, s);
    float share = __expf(score / 8 - 8);
    weight += share, sum.x += share * value.x, sum.y += share * value.y;
  }
  partial[warp][lane] = sum, weights[warp] = weight;
  __syncthreads();
  if (warp != 0) return;
  for (int w = 1; w < 8; ++w) sum.x += partial[w][lane].x, sum.y += partial[w][lane].y, weight += weights[w];
  out[blockIdx.x * 32 + lane] = {sum.x / weight, sum.y / weight};
}
