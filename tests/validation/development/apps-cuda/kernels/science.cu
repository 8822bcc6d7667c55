// Simulation and linear algebra.
extern "C" __global__ void potential(const float4* __restrict__ atoms, float* grid, int count) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int i = 0; i < count; ++i) {
    const float4 atom = atoms[i];
    const float dx = 0.1f * x - atom.x, dy = 0.1f * y - atom.y;
    sum += atom.w * rsqrtf(dx * dx + dy * dy + atom.z * atom.z);
  }
  grid[y * gridDim.x * blockDim.x + x] = sum;
}

extern "C" __global__ void kepler(const double* anomalies, double* out, double eccentricity, int steps) {
  const int me = blockIdx.x * blockDim.x + threadIdx.x;
  double e = anomalies[me];
  for (int step = 0; step < steps; ++step) e -= (e - eccentricity * sin(e) - anomalies[me]) / (1 - eccentricity * cos(e));
  out[me] = e;
}

extern "C" __global__ void jacobi(const double* in, double* out, double* residual, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x + 1, y = blockIdx.y * blockDim.y + threadIdx.y + 1, at = y * (n + 2) + x;
  const double next = 0.25 * (in[at - 1] + in[at + 1] + in[at - n - 2] + in[at + n + 2]);
  out[at] = next;
  double change = (next - in[at]) * (next - in[at]);
  for (int gap = 16; gap > 0; gap /= 2) change += __shfl_down_sync(~0u, change, gap);
  if (threadIdx.x % 32 == 0) atomicAdd(residual + blockIdx.y, change);
}

extern "C" __global__ void shallow_water(const float* h, const float* u, const float* v, float* next, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, at = y * n + x;
  if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return;
  const auto flux = [&](const float* q, int i) { return q[i] * q[i] / h[i] + 4.9f * h[i] * h[i]; };
  const auto cross = [&](int i) { return u[i] * v[i] / h[i]; };
  const auto mean = [&](const float* q) { return 0.25f * (q[at - 1] + q[at + 1] + q[at - n] + q[at + n]); };
  next[at] = mean(h) - 0.01f * (u[at + 1] - u[at - 1] + v[at + n] - v[at - n]);
  next[n * n + at] = mean(u) - 0.01f * (flux(u, at + 1) - flux(u, at - 1) + cross(at + n) - cross(at - n));
  next[2 * n * n + at] = mean(v) - 0.01f * (cross(at + 1) - cross(at - 1) + flux(v, at + n) - flux(v, at - n));
}

extern "C" __global__ void ell_product(const int* columns, const float* values, const float* x, float* y, int rows, int width) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int i = 0; i < width; ++i) sum += values[i * rows + row] * x[columns[i * rows + row]];
  y[row] = sum;
}

extern "C" __global__ void transposed_product(const float* a, const float* x, float* y, int rows, int columns) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x, band = rows / gridDim.y;
  float sum = 0;
  for (int row = blockIdx.y * band; row < (blockIdx.y + 1) * band; ++row) sum += a[size_t(row) * columns + column] * x[row];
  atomicAdd(y + column, sum);
}

extern "C" __global__ void trailing_update(float* a, const float* lower, const float* upper, int n) {
  __shared__ float left[16][16], right[16][16];
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  left[threadIdx.y][threadIdx.x] = lower[y * 16 + threadIdx.x];
  right[threadIdx.y][threadIdx.x] = upper[threadIdx.y * n + x];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 16; ++k) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
  a[y * n + x] -= sum;
}

extern "C" __global__ void beamform(const float2* samples, const float2* weights, float* power, int antennas, int length) {
  const int t = blockIdx.x * blockDim.x + threadIdx.x, beam = blockIdx.y;
  float2 sum = {0, 0};
  for (int i = 0; i < antennas; ++i) {
    const float2 s = samples[i * length + t], w = weights[beam * antennas + i];
    sum = {sum.x + s.x * w.x - s.y * w.y, sum.y + s.x * w.y + s.y * w.x};
  }
  power[size_t(beam) * length + t] = sum.x * sum.x + sum.y * sum.y;
}

extern "C" __global__ void cheapest_paths(const int* costs, int* totals, int rows) {
  __shared__ int best[2][258];
  const int me = threadIdx.x + 1, width = gridDim.x * 256, column = blockIdx.x * 256 + threadIdx.x;
  best[0][me] = 0;
  if (threadIdx.x < 4) best[threadIdx.x / 2][threadIdx.x % 2 * 257] = 1 << 30;
  for (int row = 0; row < rows; ++row) {
    __syncthreads();
    const int* before = best[row % 2];
    best[1 - row % 2][me] = costs[row * width + column] + min(before[me], min(before[me - 1], before[me + 1]));
  }
  totals[column] = best[rows % 2][me];
}

extern "C" __global__ void hash_records(const unsigned* records, unsigned* hashes, int words) {
  const int me = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned hash = 17;
  for (int i = 0; i < words; ++i) {
    const unsigned word = records[size_t(me) * words + i] * 0xcc9e2d51;
    hash ^= __funnelshift_l(word, word, 15) * 0x1b873593;
    hash = __funnelshift_l(hash, hash, 13) * 5 + 0xe6546b64;
  }
  hashes[me] = hash ^ hash >> 16;
}
