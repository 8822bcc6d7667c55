// Many small products on tensor cores, straight from global memory, with a warp per 16 x 16 tile.
#include <mma.h>
using namespace nvcuda::wmma;
extern "C" __global__ void batched_tf32(const float* a, const float* b, float* c, int n) {
  int first = blockIdx.x * n * n, row = threadIdx.z * 16, column = threadIdx.y * 16;
  fragment<accumulator, 16, 16, 8, float> sum;
  fill_fragment(sum, 0);
  for (int k = 0; k < n; k += 8) {
    fragment<matrix_a, 16, 16, 8, precision::tf32, row_major> x;
    fragment<matrix_b, 16, 16, 8, precision::tf32, row_major> y;
    load_matrix_sync(x, a + first + row * n + k, n);
    load_matrix_sync(y, b + first + k * n + column, n);
    mma_sync(sum, x, y, sum);
  }
  store_matrix_sync(c + first + row * n + column, sum, n, mem_row_major);
}
