// Factors a small matrix per thread in registers. The matrices are interleaved.
extern "C" __global__ void cholesky(const REAL* in, REAL* out, int count) {
  int m = blockIdx.x * blockDim.x + threadIdx.x;
  REAL l[N][N];
#pragma unroll
  for (int i = 0; i < N; ++i)
#pragma unroll
    for (int j = 0; j <= i; ++j) {
      REAL v = in[(i * N + j) * count + m] + (i == j ? 2 * N : 0);
#pragma unroll
      for (int k = 0; k < j; ++k) v -= l[i][k] * l[j][k];
      out[(i * N + j) * count + m] = l[i][j] = i == j ? sqrt(v) : v / l[j][j];
    }
}
