// The magnetic half of a step on a Yee grid.
extern "C" __global__ void fdtd(const float* ex, const float* ey, const float* ez, float* hx, float* hy, float* hz, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z;
  if (x >= n - 1 || y >= n - 1 || z >= n - 1) return;
  int i = (z * n + y) * n + x;
  hx[i] += 0.01f * (ey[i + n * n] - ey[i] - ez[i + n] + ez[i]);
  hy[i] += 0.01f * (ez[i + 1] - ez[i] - ex[i + n * n] + ex[i]);
  hz[i] += 0.01f * (ex[i + n] - ex[i] - ey[i + 1] + ey[i]);
}
