// The overlaps of a tall matrix's columns, as in a block eigensolver, on the double-precision tensor cores.
// A block makes a 64x64 tile of the lower triangle from one slice of the rows; the slices are summed later.
#include <mma.h>
using namespace nvcuda;

extern "C" __global__ void __launch_bounds__(128)
    gram(const double* __restrict__ vectors, double* __restrict__ partial, int width, int slice_rows) {
  if (blockIdx.x > blockIdx.y) return;
  __shared__ __align__(32) double left[16][68], right[16][68];
  int warp = threadIdx.x / 32, top = warp / 2 * 32, side = warp % 2 * 32;
  wmma::fragment<wmma::accumulator, 8, 8, 4, double> sums[4][4];
#pragma unroll
  for (int i = 0; i < 16; ++i) wmma::fill_fragment(sums[i / 4][i % 4], 0.0);
  const double* rows = vectors + size_t(blockIdx.z) * slice_rows * width;
  for (int done = 0; done < slice_rows; done += 16, rows += 16 * width) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      int row = 4 * i + warp, column = threadIdx.x % 32 * 2;
      *(double2*)&left[row][column] = *(const double2*)&rows[row * width + blockIdx.y * 64 + column];
      *(double2*)&right[row][column] = *(const double2*)&rows[row * width + blockIdx.x * 64 + column];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 16; k += 4) {
      wmma::fragment<wmma::matrix_a, 8, 8, 4, double, wmma::col_major> a[4];
      wmma::fragment<wmma::matrix_b, 8, 8, 4, double, wmma::row_major> b[4];
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        wmma::load_matrix_sync(a[i], &left[k][top + 8 * i], 68);
        wmma::load_matrix_sync(b[i], &right[k][side + 8 * i], 68);
      }
#pragma unroll
      for (int i = 0; i < 16; ++i) wmma::mma_sync(sums[i / 4][i % 4], a[i / 4], b[i % 4], sums[i / 4][i % 4]);
    }
    __syncthreads();
  }
  double* corner = partial + (size_t(blockIdx.z) * width + blockIdx.y * 64 + top) * width + blockIdx.x * 64 + side;
#pragma unroll
  for (int i = 0; i < 16; ++i)
    wmma::store_matrix_sync(corner + i / 4 * 8 * width + i % 4 * 8, sums[i / 4][i % 4], width, wmma::mem_row_major);
}
