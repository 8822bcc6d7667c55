// A square filter over an image, read directly or through a tile with its halo.
__constant__ float weights[(2 * RADIUS + 1) * (2 * RADIUS + 1)];
__device__ float pixel(const float* in, int x, int y, int n) { return in[min(max(y, 0), n - 1) * n + min(max(x, 0), n - 1)]; }
extern "C" __global__ void convolve(const float* in, float* out, int n) {
  constexpr int taps = 2 * RADIUS + 1;
  int left = blockIdx.x * 32 - RADIUS, top = blockIdx.y * 8 - RADIUS, tx = threadIdx.x, ty = threadIdx.y;
#if TILED
  __shared__ float tile[8 + 2 * RADIUS][32 + 2 * RADIUS];
  for (int y = ty; y < 8 + 2 * RADIUS; y += 8)
    for (int x = tx; x < 32 + 2 * RADIUS; x += 32) tile[y][x] = pixel(in, left + x, top + y, n);
  __syncthreads();
#define AT(x, y) tile[y][x]
#else
#define AT(x, y) pixel(in, left + x, top + y, n)
#endif
  float sum = 0;
  for (int j = 0; j < taps; ++j)
    for (int i = 0; i < taps; ++i) sum += weights[j * taps + i] * AT(tx + i, ty + j);
  out[(top + RADIUS + ty) * n + left + RADIUS + tx] = sum;
}
