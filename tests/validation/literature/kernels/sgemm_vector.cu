// C = alpha * A * B + beta * C with 16-byte global accesses, and A transposed on its way into shared memory.

#define SGEMM_PARAMETERS const float *a, const float *b, float *c, int n, float alpha, float beta

template <int ROWS, int COLUMNS, int DEPTH, int THREADS>
__device__ void fill_tiles(float (&a_tile)[DEPTH][ROWS], float (&b_tile)[DEPTH][COLUMNS], const float* a, const float* b, int n) {
  unsigned row = threadIdx.x / (DEPTH / 4), k = threadIdx.x % (DEPTH / 4) * 4;
  for (unsigned i = 0; i < ROWS; i += THREADS * 4 / DEPTH) {
    float4 loaded = *(const float4*)&a[(row + i) * n + k];
    a_tile[k][row + i] = loaded.x, a_tile[k + 1][row + i] = loaded.y;
    a_tile[k + 2][row + i] = loaded.z, a_tile[k + 3][row + i] = loaded.w;
  }
  unsigned depth = threadIdx.x / (COLUMNS / 4), column = threadIdx.x % (COLUMNS / 4) * 4;
  for (unsigned i = 0; i < DEPTH; i += THREADS * 4 / COLUMNS)
    *(float4*)&b_tile[depth + i][column] = *(const float4*)&b[(depth + i) * n + column];
}

__device__ void update_four(float* out, const float* sums, float alpha, float beta) {
  float4 old = *(float4*)out;
  *(float4*)out = {alpha * sums[0] + beta * old.x, alpha * sums[1] + beta * old.y, alpha * sums[2] + beta * old.z,
                   alpha * sums[3] + beta * old.w};
}

// 256 threads on a 128 x 128 x 8 tile, each with a contiguous 8 x 8 patch.
__global__ void sgemm_2d_vector(SGEMM_PARAMETERS) {
  __shared__ float a_tile[8][128], b_tile[8][128];
  unsigned x = threadIdx.x % 16 * 8, y = threadIdx.x / 16 * 8;
  a += blockIdx.y * 128 * n, b += blockIdx.x * 128, c += (blockIdx.y * n + blockIdx.x) * 128;
  float sums[8][8] = {};
  for (int k0 = 0; k0 < n; k0 += 8, a += 8, b += 8 * n) {
    fill_tiles<128, 128, 8, 256>(a_tile, b_tile, a, b, n);
    __syncthreads();
    for (int k = 0; k < 8; ++k) {
      float from_a[8], from_b[8];
      for (int i = 0; i < 8; ++i) from_a[i] = a_tile[k][y + i];
      for (int j = 0; j < 8; ++j) from_b[j] = b_tile[k][x + j];
      for (int i = 0; i < 8; ++i)
        for (int j = 0; j < 8; ++j) sums[i][j] += from_a[i] * from_b[j];
    }
    __syncthreads();
  }
  for (int i = 0; i < 8; ++i)
    for (int j = 0; j < 8; j += 4) update_four(&c[(y + i) * n + x + j], &sums[i][j], alpha, beta);
}

// 2 x 2 warps on a ROWS x 128 x 16 tile. A warp's lanes form a grid LANE_ROWS high, each with a PATCH_ROWS x 4 patch,
// and that grid repeats down or across until it covers the warp's quarter.
template <int ROWS, int LANE_ROWS, int PATCH_ROWS>
__global__ void __launch_bounds__(128) sgemm_warp(SGEMM_PARAMETERS) {
  constexpr int LANE_COLUMNS = 32 / LANE_ROWS, HEIGHT = LANE_ROWS * PATCH_ROWS, WIDTH = LANE_COLUMNS * 4;
  constexpr int OWN_ROWS = ROWS / 2 / HEIGHT * PATCH_ROWS, OWN_COLUMNS = 64 / WIDTH * 4;
  __shared__ float a_tile[16][ROWS], b_tile[16][128];
  unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  unsigned y = warp / 2 * (ROWS / 2) + lane / LANE_COLUMNS * PATCH_ROWS, x = warp % 2 * 64 + lane % LANE_COLUMNS * 4;
  auto row_of = [=](int i) { return y + i / PATCH_ROWS * HEIGHT + i % PATCH_ROWS; };
  auto column_of = [=](int j) { return x + j / 4 * WIDTH + j % 4; };
  a += blockIdx.y * ROWS * n, b += blockIdx.x * 128, c += blockIdx.y * ROWS * n + blockIdx.x * 128;
  float sums[OWN_ROWS][OWN_COLUMNS] = {};
  for (int k0 = 0; k0 < n; k0 += 16, a += 16, b += 16 * n) {
    fill_tiles<ROWS, 128, 16, 128>(a_tile, b_tile, a, b, n);
    __syncthreads();
    for (int k = 0; k < 16; ++k) {
      float from_a[OWN_ROWS], from_b[OWN_COLUMNS];
      for (int i = 0; i < OWN_ROWS; ++i) from_a[i] = a_tile[k][row_of(i)];
      for (int j = 0; j < OWN_COLUMNS; ++j) from_b[j] = b_tile[k][column_of(j)];
      for (int i = 0; i < OWN_ROWS; ++i)
        for (int j = 0; j < OWN_COLUMNS; ++j) sums[i][j] += from_a[i] * from_b[j];
    }
    __syncthreads();
  }
#pragma unroll
  for (int j = 0; j < OWN_COLUMNS; j += 4)
#pragma unroll
    for (int i = 0; i < OWN_ROWS; ++i) update_four(&c[row_of(i) * n + column_of(j)], &sums[i][j], alpha, beta);
}
template __global__ void sgemm_warp<128, 8, 8>(SGEMM_PARAMETERS);
template __global__ void sgemm_warp<64, 2, 4>(SGEMM_PARAMETERS);
