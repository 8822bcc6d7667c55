// Rotary position embedding in place, with a block per token.
#include <cuda_bf16.h>
extern "C" __global__ void rotary(__nv_bfloat162* x, int pairs_per_token) {
  for (int i = threadIdx.x; i < pairs_per_token; i += blockDim.x) {
    float2 v = __bfloat1622float2(x[blockIdx.x * pairs_per_token + i]);
    float s, c;
    sincosf(blockIdx.x % 2048 * exp2f(-0.2076f * (i % 64)), &s, &c);
    x[blockIdx.x * pairs_per_token + i] = __floats2bfloat162_rn(v.x * c - v.y * s, v.x * s + v.y * c);
  }
}
