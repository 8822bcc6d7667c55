// Stereo block matching: the disparity with the least sum of absolute differences. A block is 32 by 8 pixels.
extern "C" __global__ void stereo(const unsigned char* left, const unsigned char* right, unsigned char* disparities,
                                  int width, int height) {
  constexpr int rows = 8 + 2 * RADIUS, columns = 32 + 2 * RADIUS;
  __shared__ unsigned char near[rows][columns], far[rows][columns + DISPARITIES];
  int x0 = blockIdx.x * 32, y0 = blockIdx.y * 8, tx = threadIdx.x, ty = threadIdx.y;
  for (int r = ty; r < rows; r += 8) {
    int line = min(max(y0 + r - RADIUS, 0), height - 1) * width;
    for (int c = tx; c < columns; c += 32) near[r][c] = left[line + min(max(x0 + c - RADIUS, 0), width - 1)];
    for (int c = tx; c < columns + DISPARITIES; c += 32)
      far[r][c] = right[line + min(max(x0 + c - RADIUS - DISPARITIES, 0), width - 1)];
  }
  __syncthreads();
  unsigned least = ~0u, best = 0;
  for (int d = 0; d < DISPARITIES; ++d) {
    unsigned cost = 0;
#pragma unroll
    for (int r = 0; r <= 2 * RADIUS; ++r)
#pragma unroll
      for (int c = 0; c <= 2 * RADIUS; ++c)
        cost = __usad(near[ty + r][tx + c], far[ty + r][tx + c + DISPARITIES - d], cost);
    if (cost < least) least = cost, best = d;
  }
  disparities[(y0 + ty) * width + x0 + tx] = best;
}
