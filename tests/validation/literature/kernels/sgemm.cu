// C = alpha * A * B + beta * C for square, row-major matrices. No kernel is double-buffered.
// DOWN: grid x runs down the rows of C, not along its columns. BETA: C is read as well as written.

#define SGEMM_PARAMETERS const float *a, const float *b, float *c, int n, float alpha, float beta

template <int DOWN>
__device__ int tile_row() { return DOWN ? blockIdx.x : blockIdx.y; }
template <int DOWN>
__device__ int tile_column() { return DOWN ? blockIdx.y : blockIdx.x; }

template <int BETA>
__device__ void store(float& out, float sum, float alpha, float beta) { out = BETA ? alpha * sum + beta * out : sum; }

// What a framework runs to give a product a fresh output.
__global__ void zero_fill(float4* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = {}; }

__global__ void sgemm_uncoalesced(SGEMM_PARAMETERS) {
  int row = blockIdx.x * 32 + threadIdx.x, column = blockIdx.y * 32 + threadIdx.y;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  store<1>(c[row * n + column], sum, alpha, beta);
}

template <int DOWN, int BETA>
__global__ void sgemm_direct(SGEMM_PARAMETERS) {
  int row = tile_row<DOWN>() * blockDim.y + threadIdx.y, column = tile_column<DOWN>() * blockDim.x + threadIdx.x;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  store<BETA>(c[row * n + column], sum, alpha, beta);
}
template __global__ void sgemm_direct<0, 0>(SGEMM_PARAMETERS);
template __global__ void sgemm_direct<1, 1>(SGEMM_PARAMETERS);

// A 32 x 32 block with 1 x COLUMNS outputs a thread: COLUMNS tiles of B pass by each tile of A.
template <int COLUMNS, int DOWN, int BETA>
__global__ void sgemm_shared(SGEMM_PARAMETERS) {
  __shared__ float a_tile[32][32], b_tile[32][32];
  int x = threadIdx.x, y = threadIdx.y, row = tile_row<DOWN>() * 32 + y, column = tile_column<DOWN>() * 32 * COLUMNS + x;
  float sums[COLUMNS] = {};
  for (int k0 = 0; k0 < n; k0 += 32) {
    a_tile[y][x] = a[row * n + k0 + x];
#pragma unroll
    for (int j = 0; j < COLUMNS; ++j) {
      b_tile[y][x] = b[(k0 + y) * n + column + 32 * j];
      __syncthreads();
      for (int k = 0; k < 32; ++k) sums[j] += a_tile[y][k] * b_tile[k][x];
      __syncthreads();
    }
  }
  for (int j = 0; j < COLUMNS; ++j) store<BETA>(c[row * n + column + 32 * j], sums[j], alpha, beta);
}
template __global__ void sgemm_shared<1, 0, 0>(SGEMM_PARAMETERS);
template __global__ void sgemm_shared<1, 1, 1>(SGEMM_PARAMETERS);
template __global__ void sgemm_shared<4, 0, 0>(SGEMM_PARAMETERS);

// A 32 x 32 block with 4 x 4 outputs a thread, 32 apart both ways.
__global__ void sgemm_shared_4x4(SGEMM_PARAMETERS) {
  __shared__ float a_tile[128][32], b_tile[32][128];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 128 + y, column = blockIdx.x * 128 + x;
  float sums[4][4] = {};
  for (int k0 = 0; k0 < n; k0 += 32) {
    for (int i = 0; i < 4; ++i) a_tile[y + 32 * i][x] = a[(row + 32 * i) * n + k0 + x];
    for (int j = 0; j < 4; ++j) b_tile[y][x + 32 * j] = b[(k0 + y) * n + column + 32 * j];
    __syncthreads();
    for (int k = 0; k < 32; ++k)
      for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j) sums[i][j] += a_tile[y + 32 * i][k] * b_tile[k][x + 32 * j];
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j) c[(row + 32 * i) * n + column + 32 * j] = sums[i][j];
}

// 512 threads on a 64 x 64 x 8 tile, each with 8 rows of one column.
template <int DOWN>
__global__ void sgemm_1d(SGEMM_PARAMETERS) {
  __shared__ float a_tile[64][8], b_tile[8][64];
  unsigned t = threadIdx.x, x = t % 64, y = t / 64;
  a += tile_row<DOWN>() * 64 * n, b += tile_column<DOWN>() * 64, c += (tile_row<DOWN>() * n + tile_column<DOWN>()) * 64;
  float sums[8] = {};
  for (int k0 = 0; k0 < n; k0 += 8, a += 8, b += 8 * n) {
    a_tile[t / 8][t % 8] = a[t / 8 * n + t % 8];
    b_tile[y][x] = b[y * n + x];
    __syncthreads();
    for (int k = 0; k < 8; ++k)
      for (int i = 0; i < 8; ++i) sums[i] += a_tile[8 * y + i][k] * b_tile[k][x];
    __syncthreads();
  }
  for (int i = 0; i < 8; ++i) store<1>(c[(8 * y + i) * n + x], sums[i], alpha, beta);
}
template __global__ void sgemm_1d<0>(SGEMM_PARAMETERS);
template __global__ void sgemm_1d<1>(SGEMM_PARAMETERS);

// One step of a tile 8 deep, for the contiguous 8 x 8 patch at row y and column x.
template <int SIDE>
__device__ void add_to_patch(float (&sums)[8][8], const float (&a_tile)[SIDE][8], const float (&b_tile)[8][SIDE], int y, int x) {
  __syncthreads();
  for (int k = 0; k < 8; ++k) {
    float from_a[8], from_b[8];
    for (int i = 0; i < 8; ++i) from_a[i] = a_tile[y + i][k];
    for (int j = 0; j < 8; ++j) from_b[j] = b_tile[k][x + j];
    for (int i = 0; i < 8; ++i)
      for (int j = 0; j < 8; ++j) sums[i][j] += from_a[i] * from_b[j];
  }
  __syncthreads();
}

// A SIDE x SIDE x 8 tile with a patch a thread, and only 4-byte global accesses.
template <int SIDE, int DOWN>
__global__ void sgemm_2d(SGEMM_PARAMETERS) {
  constexpr unsigned THREADS = SIDE * SIDE / 64;
  __shared__ float a_tile[SIDE][8], b_tile[8][SIDE];
  unsigned t = threadIdx.x, x = t % (SIDE / 8) * 8, y = t / (SIDE / 8) * 8;
  a += tile_row<DOWN>() * SIDE * n, b += tile_column<DOWN>() * SIDE, c += (tile_row<DOWN>() * n + tile_column<DOWN>()) * SIDE;
  float sums[8][8] = {};
  for (int k0 = 0; k0 < n; k0 += 8, a += 8, b += 8 * n) {
    for (unsigned i = 0; i < SIDE; i += THREADS / 8) a_tile[i + t / 8][t % 8] = a[(i + t / 8) * n + t % 8];
    for (unsigned k = 0; k < 8; k += THREADS / SIDE) b_tile[k + t / SIDE][t % SIDE] = b[(k + t / SIDE) * n + t % SIDE];
    add_to_patch(sums, a_tile, b_tile, y, x);
  }
  for (int i = 0; i < 8; ++i)
    for (int j = 0; j < 8; ++j) store<1>(c[(y + i) * n + x + j], sums[i][j], alpha, beta);
}
template __global__ void sgemm_2d<128, 0>(SGEMM_PARAMETERS);
template __global__ void sgemm_2d<64, 1>(SGEMM_PARAMETERS);

// psmarter's variant checks every bound, and takes the fill's steps from blockDim, so its loads cannot overlap.
__global__ void sgemm_2d_guarded(SGEMM_PARAMETERS) {
  __shared__ float a_tile[128][8], b_tile[8][128];
  int t = threadIdx.x, threads = blockDim.x, x = t % 16 * 8, y = t / 16 * 8, top = blockIdx.y * 128, left = blockIdx.x * 128;
  auto at = [=](const float* matrix, int row, int column) { return row < n && column < n ? matrix[row * n + column] : 0; };
  float sums[8][8] = {};
  for (int k0 = 0; k0 < n; k0 += 8) {
    for (int i = 0; i < 128; i += threads / 8) a_tile[i + t / 8][t % 8] = at(a, top + i + t / 8, k0 + t % 8);
    for (int k = 0; k < 8; k += threads / 128) b_tile[k + t / 128][t % 128] = at(b, k0 + k + t / 128, left + t % 128);
    add_to_patch(sums, a_tile, b_tile, y, x);
  }
  for (int i = 0; i < 8; ++i)
    for (int j = 0; j < 8; ++j)
      if (top + y + i < n && left + x + j < n) c[(top + y + i) * n + left + x + j] = sums[i][j];
}
