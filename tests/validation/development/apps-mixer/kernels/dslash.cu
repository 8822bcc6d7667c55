// The staggered Dirac operator of lattice QCD on a periodic lattice of side^4 sites: 3 by 3 complex links times the
// colour vectors of the eight neighbours.
__device__ void add_product(float2& sum, float sign, float2 a, float2 b) {
  sum.x += sign * (a.x * b.x - a.y * b.y), sum.y += sign * (a.x * b.y + a.y * b.x);
}

extern "C" __global__ void dslash(const float2* __restrict__ links, const float2* __restrict__ in,
                                  float2* __restrict__ out, int side) {
  int site = blockIdx.x * blockDim.x + threadIdx.x, sites = side * side * side * side, stride = 1;
  float2 sum[3] = {};
  float phase = 0.5f;
#pragma unroll
  for (int axis = 0; axis < 4; ++axis) {
    int x = site / stride % side;
    int ahead = site + (x == side - 1 ? 1 - side : 1) * stride, behind = site + (x == 0 ? side - 1 : -1) * stride;
#pragma unroll
    for (int j = 0; j < 3; ++j) {
      float2 forward = in[j * sites + ahead], backward = in[j * sites + behind];
#pragma unroll
      for (int i = 0; i < 3; ++i) {
        float2 transposed = links[(9 * axis + 3 * j + i) * sites + behind];
        add_product(sum[i], phase, links[(9 * axis + 3 * i + j) * sites + site], forward);
        add_product(sum[i], -phase, {transposed.x, -transposed.y}, backward);
      }
    }
    if (x & 1) phase = -phase;
    stride *= side;
  }
  for (int i = 0; i < 3; ++i) out[i * sites + site] = sum[i];
}
