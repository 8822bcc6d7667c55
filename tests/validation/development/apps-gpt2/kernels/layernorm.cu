// One warp per row: the moments, then the normalised row.
extern "C" __global__ void layernorm(const float* in, const float* gain, const float* bias, float* out, int width) {
  size_t start = (size_t)(blockIdx.x * blockDim.x + threadIdx.x) / 32 * width;
  float sum = 0, squares = 0;
  for (int i = threadIdx.x % 32; i < width; i += 32) sum += in[start + i], squares += in[start + i] * in[start + i];
  for (int s = 16; s > 0; s /= 2) sum += __shfl_xor_sync(~0u, sum, s), squares += __shfl_xor_sync(~0u, squares, s);
  float mean = sum / width, scale = rsqrtf(squares / width - mean * mean + 1e-5f);
  for (int i = threadIdx.x % 32; i < width; i += 32) out[start + i] = (in[start + i] - mean) * scale * gain[i] + bias[i];
}
