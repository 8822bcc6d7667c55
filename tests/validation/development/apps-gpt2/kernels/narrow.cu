// Kernels on narrow types: a bias and activation on half2, and colour to grey on bytes.
#include <cuda_fp16.h>
extern "C" __global__ void bias_silu(const half2* in, const half2* bias, half2* out, int pairs_per_row) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  half2 x = in[i] + bias[i % pairs_per_row];
  out[i] = x * h2rcp(__float2half2_rn(1) + h2exp(-x));
}
extern "C" __global__ void grey(const unsigned char* rgb, unsigned char* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}
