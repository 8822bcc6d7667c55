// Applies the Laplacian on hexahedral spectral elements of N points a side, with a block per element.
extern "C" __global__ void spectral_element(const double* __restrict__ in, const double* __restrict__ derivative,
                                            const double* __restrict__ geometry, double* __restrict__ out) {
  constexpr int points = N * N * N;
  __shared__ double d[N][N], u[N][N][N], along_r[N][N][N], along_s[N][N][N], along_t[N][N][N];
  int i = threadIdx.x, j = threadIdx.y, k = threadIdx.z, point = (k * N + j) * N + i;
  if (k == 0) d[j][i] = derivative[point];
  u[k][j][i] = in[blockIdx.x * points + point];
  __syncthreads();
  double r = 0, s = 0, t = 0;
  for (int m = 0; m < N; ++m) r += d[i][m] * u[k][j][m], s += d[j][m] * u[k][m][i], t += d[k][m] * u[m][j][i];
  const double* g = geometry + blockIdx.x * 6 * points + point;
  along_r[k][j][i] = g[0] * r + g[points] * s + g[2 * points] * t;
  along_s[k][j][i] = g[points] * r + g[3 * points] * s + g[4 * points] * t;
  along_t[k][j][i] = g[2 * points] * r + g[4 * points] * s + g[5 * points] * t;
  __syncthreads();
  double sum = 0;
  for (int m = 0; m < N; ++m)
    sum += d[m][i] * along_r[k][j][m] + d[m][j] * along_s[k][m][i] + d[m][k] * along_t[m][j][i];
  out[blockIdx.x * points + point] = sum;
}
