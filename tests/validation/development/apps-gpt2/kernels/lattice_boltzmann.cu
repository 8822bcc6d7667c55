// One D2Q9 step on a periodic grid: pull, then collide.
extern "C" __global__ void lattice_boltzmann(const float* __restrict__ in, float* __restrict__ out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  float f[9], density = 0, ux = 0, uy = 0;
  for (int q = 0; q < 9; ++q) {
    int ex = q % 3 - 1, ey = q / 3 - 1;
    f[q] = in[(q * n + (y - ey + n) % n) * n + (x - ex + n) % n];
    density += f[q], ux += ex * f[q], uy += ey * f[q];
  }
  ux /= density, uy /= density;
  for (int q = 0; q < 9; ++q) {
    int ex = q % 3 - 1, ey = q / 3 - 1;
    float along = ex * ux + ey * uy, weight = (ex ? 1 : 4) * (ey ? 1 : 4) / 36.0f;
    float balanced = weight * density * (1 + 3 * along + 4.5f * along * along - 1.5f * (ux * ux + uy * uy));
    out[(q * n + y) * n + x] = f[q] + 1.2f * (balanced - f[q]);
  }
}
