// A pruned layer: weights in compressed rows of 32x32 blocks, times dense activations [input][token].
// A block of four warps makes 32 outputs for 128 tokens.
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda;

extern "C" __global__ void __launch_bounds__(128)
    block_sparse(const int* __restrict__ offsets, const int* __restrict__ columns, const half* __restrict__ weights,
                 const half* __restrict__ activations, float* __restrict__ out, int tokens) {
  __shared__ __align__(32) half left[32][40], right[32][136];
  int thread = threadIdx.x, warp = thread / 32;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[2][2];
  for (int i = 0; i < 4; ++i) wmma::fill_fragment(sums[i / 2][i % 2], 0.f);
  for (int entry = offsets[blockIdx.y]; entry < offsets[blockIdx.y + 1]; ++entry) {
    *(uint4*)&left[thread / 4][thread % 4 * 8] = ((const uint4*)weights)[size_t(entry) * 128 + thread];
    const half* rows = activations + size_t(columns[entry]) * 32 * tokens + blockIdx.x * 128;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      int row = i * 8 + thread / 16, column = thread % 16 * 8;
      *(uint4*)&right[row][column] = *(const uint4*)&rows[row * tokens + column];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 32; k += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a[2];
      wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b[2];
      for (int i = 0; i < 2; ++i) {
        wmma::load_matrix_sync(a[i], &left[16 * i][k], 40);
        wmma::load_matrix_sync(b[i], &right[k][32 * warp + 16 * i], 136);
      }
      for (int i = 0; i < 4; ++i) wmma::mma_sync(sums[i / 2][i % 2], a[i / 2], b[i % 2], sums[i / 2][i % 2]);
    }
    __syncthreads();
  }
  float* corner = out + size_t(blockIdx.y) * 32 * tokens + blockIdx.x * 128 + 32 * warp;
  for (int i = 0; i < 4; ++i)
    wmma::store_matrix_sync(corner + i / 2 * 16 * tokens + i % 2 * 16, sums[i / 2][i % 2], tokens, wmma::mem_row_major);
}
