// The gated recurrence of a state-space language model. A thread keeps the 16 states of one channel in registers.
#include <cuda_bf16.h>

constexpr int states = 16, chunk = 32;
using Input = const __nv_bfloat16* __restrict__;

extern "C" __global__ void selective_scan(Input in, Input steps, Input gates, Input writes, Input reads,
                                          const float* __restrict__ rates, __nv_bfloat16* __restrict__ out,
                                          int channels, int length) {
  __shared__ float write[chunk * states], read[chunk * states];
  int channel = blockIdx.x * blockDim.x + threadIdx.x;
  float rate[states], state[states] = {};
#pragma unroll
  for (int n = 0; n < states; ++n) rate[n] = rates[channel * states + n];
  for (int first = blockIdx.y * length; first < (blockIdx.y + 1) * length; first += chunk) {
    for (int i = threadIdx.x; i < chunk * states; i += blockDim.x)
      write[i] = writes[first * states + i], read[i] = reads[first * states + i];
    __syncthreads();
    for (int t = 0; t < chunk; ++t) {
      int at = (first + t) * channels + channel;
      float x = in[at], gate = gates[at], step = log1pf(__expf(steps[at])), y = 0;
#pragma unroll
      for (int n = 0; n < states; ++n) {
        state[n] = __expf(-step * rate[n]) * state[n] + step * x * write[t * states + n];
        y += state[n] * read[t * states + n];
      }
      out[at] = y * gate / (1 + __expf(-gate));
    }
    __syncthreads();
  }
}
