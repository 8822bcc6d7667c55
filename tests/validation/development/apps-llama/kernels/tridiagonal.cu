// The Thomas algorithm, with a system per thread and the systems interleaved.
extern "C" __global__ void tridiagonal(const double* off, const double* right, double* ratios, double* x, int systems, int n) {
  int s = blockIdx.x * blockDim.x + threadIdx.x;
  double ratio = 0, value = 0;
  for (int i = 0; i < n; ++i) {
    double a = off[i * systems + s], pivot = 1 / (4 - a * ratio);
    ratios[i * systems + s] = ratio = a * pivot;
    x[i * systems + s] = value = (right[i * systems + s] - a * value) * pivot;
  }
  for (int i = n - 2; i >= 0; --i) x[i * systems + s] = value = x[i * systems + s] - ratios[i * systems + s] * value;
}
