// The input transform of a Winograd F(4x4, 3x3) convolution: padded 6x6 tiles of square planes become 36 matrices.
__device__ void transform(float& a, float& b, float& c, float& d, float& e, float& f) {
  float first = 4 * a - 5 * c + e, last = 4 * b - 5 * d + f;
  float even = e - 4 * c, odd = d - 4 * b, near_even = e - c, near_odd = 2 * (d - b);
  a = first, b = even + odd, c = even - odd, d = near_even + near_odd, e = near_even - near_odd, f = last;
}

extern "C" __global__ void winograd(const float* __restrict__ images, float* __restrict__ matrices, int side,
                                    int channels, int tiles) {
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= tiles) return;
  int across = (side + 3) / 4, step = CHANNELS_LAST ? channels : 1;
  int spot = index / step, plane = spot / (across * across);
  int left = spot % across * 4 - 1, top = spot / across % across * 4 - 1;
  const float* pixels = images + size_t(plane) * side * side * step + index % step;
  float t[6][6];
#pragma unroll
  for (int i = 0; i < 36; ++i) {
    int y = top + i / 6, x = left + i % 6;
    t[i / 6][i % 6] = y >= 0 && y < side && x >= 0 && x < side ? pixels[(y * side + x) * step] : 0.f;
  }
#pragma unroll
  for (int i = 0; i < 6; ++i) transform(t[0][i], t[1][i], t[2][i], t[3][i], t[4][i], t[5][i]);
#pragma unroll
  for (int i = 0; i < 6; ++i) transform(t[i][0], t[i][1], t[i][2], t[i][3], t[i][4], t[i][5]);
#pragma unroll
  for (int i = 0; i < 36; ++i) matrices[size_t(i) * tiles + index] = t[i / 6][i % 6];
}
