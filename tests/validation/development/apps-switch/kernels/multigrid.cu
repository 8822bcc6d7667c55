// The transfers between two levels of a multigrid solver, on cubes of points that include their boundaries.
// `side` is the coarse grid's, and the fine one has 2 x side - 1.
extern "C" __global__ void restrict_residual(const double* __restrict__ fine, double* __restrict__ coarse, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x + 1, y = blockIdx.y * blockDim.y + threadIdx.y + 1, z = blockIdx.z + 1;
  if (x >= side - 1 || y >= side - 1) return;
  int wide = 2 * side - 1;
  double sum = 0;
#pragma unroll
  for (int k = -1; k <= 1; ++k)
#pragma unroll
    for (int j = -1; j <= 1; ++j)
#pragma unroll
      for (int i = -1; i <= 1; ++i)
        sum += (8 >> (i * i + j * j + k * k)) * fine[((2 * z + k) * wide + 2 * y + j) * wide + 2 * x + i];
  coarse[(z * side + y) * side + x] = sum / 64;
}

extern "C" __global__ void add_correction(const double* __restrict__ coarse, double* __restrict__ fine, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x + 1, y = blockIdx.y * blockDim.y + threadIdx.y + 1, z = blockIdx.z + 1;
  int wide = 2 * side - 1;
  if (x >= wide - 1 || y >= wide - 1) return;
  double sum = 0;
  for (int k = z / 2; k <= (z + 1) / 2; ++k)
    for (int j = y / 2; j <= (y + 1) / 2; ++j)
      for (int i = x / 2; i <= (x + 1) / 2; ++i) sum += coarse[(k * side + j) * side + i];
  fine[(z * wide + y) * wide + x] += sum / (1 << (x % 2 + y % 2 + z % 2));
}
