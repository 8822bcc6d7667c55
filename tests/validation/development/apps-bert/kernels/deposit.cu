// Spreads each particle's charge over the four nearest nodes of a grid, as particle-in-cell codes do.
extern "C" __global__ void deposit(const float* xs, const float* ys, float* charge, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = xs[i] * (n - 2), y = ys[i] * (n - 2);
  int left = x, top = y;
  for (int corner = 0; corner < 4; ++corner) {
    float share = (corner % 2 ? x - left : 1 - x + left) * (corner / 2 ? y - top : 1 - y + top);
    atomicAdd(&charge[(top + corner / 2) * n + left + corner % 2], share);
  }
}
