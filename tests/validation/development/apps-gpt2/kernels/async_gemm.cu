// A half-precision product in 128 x 128 tiles, fed by a pipeline of asynchronous copies. B is stored transposed.
#include <cuda_pipeline.h>
#include <mma.h>
using namespace nvcuda::wmma;
constexpr int pitch = 40;
extern "C" __global__ void async_gemm(const half* a, const half* b, float* c, int n) {
  extern __shared__ half tiles[][2][128][pitch];
  int warp = threadIdx.x / 32, top = warp / 2 * 32, left = warp % 2 * 64;
  auto fetch = [&](int step) {
    for (int i = threadIdx.x; i < 512 && step < n / 32; i += 256) {
      int row = i / 4, column = i % 4 * 8, from = row * n + step * 32 + column;
      __pipeline_memcpy_async(&tiles[step % STAGES][0][row][column], a + blockIdx.y * 128 * n + from, 16);
      __pipeline_memcpy_async(&tiles[step % STAGES][1][row][column], b + blockIdx.x * 128 * n + from, 16);
    }
    __pipeline_commit();
  };
  fragment<accumulator, 16, 16, 16, float> sums[2][4];
  for (int i = 0; i < 8; ++i) fill_fragment(sums[i / 4][i % 4], 0);
  for (int step = 0; step < STAGES - 1; ++step) fetch(step);
  for (int step = 0; step < n / 32; ++step) {
    __pipeline_wait_prior(STAGES - 2);
    __syncthreads();
    fetch(step + STAGES - 1);
    for (int k = 0; k < 32; k += 16) {
      fragment<matrix_a, 16, 16, 16, half, row_major> x[2];
      fragment<matrix_b, 16, 16, 16, half, col_major> y[4];
      for (int i = 0; i < 2; ++i) load_matrix_sync(x[i], &tiles[step % STAGES][0][top + 16 * i][k], pitch);
      for (int j = 0; j < 4; ++j) load_matrix_sync(y[j], &tiles[step % STAGES][1][left + 16 * j][k], pitch);
      for (int i = 0; i < 8; ++i) mma_sync(sums[i / 4][i % 4], x[i / 4], y[i % 4], sums[i / 4][i % 4]);
    }
  }
  c += (blockIdx.y * 128 + top) * n + blockIdx.x * 128 + left;
  for (int i = 0; i < 8; ++i) store_matrix_sync(c + i / 4 * 16 * n + i % 4 * 16, sums[i / 4][i % 4], n, mem_row_major);
}
