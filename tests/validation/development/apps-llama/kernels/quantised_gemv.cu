// Four-bit weights times eight-bit activations, with a warp per row and a scale per 32 weights.
extern "C" __global__ void quantised_gemv(const uint4* weights, const float* scales, const int4* x, float* y, int groups) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  float sum = 0;
  for (int g = threadIdx.x % 32; g < groups; g += 32) {
    uint4 w = weights[row * groups + g];
    int dot = 0;
    for (int half = 0; half < 2; ++half) {
      int4 v = x[2 * g + half];
      auto nibbles = [&](unsigned word) { return int(word >> 4 * half & 0x0f0f0f0f); };
      dot = __dp4a(nibbles(w.x), v.x, __dp4a(nibbles(w.y), v.y, __dp4a(nibbles(w.z), v.z, __dp4a(nibbles(w.w), v.w, dot))));
    }
    sum += dot * scales[row * groups + g];
  }
  for (int s = 16; s > 0; s /= 2) sum += __shfl_xor_sync(~0u, sum, s);
  if (threadIdx.x % 32 == 0) y[row] = sum;
}
