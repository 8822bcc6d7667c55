// Turns a 12-bit RGGB Bayer image into RGBA, by gradient-corrected interpolation and a gamma curve.
__device__ int mirrored(int i, int size) { return i < 0 ? -i : i >= size ? 2 * size - 2 - i : i; }
__device__ unsigned char encoded(float value) { return 255 * __powf(__saturatef(value / 4095), 1 / 2.2f) + 0.5f; }

extern "C" __global__ void demosaic(const unsigned short* __restrict__ raw, uchar4* __restrict__ out, int width,
                                    int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  auto at = [&](int dx, int dy) -> int { return raw[mirrored(y + dy, height) * width + mirrored(x + dx, width)]; };
  float own = at(0, 0), corners = at(-1, -1) + at(1, -1) + at(-1, 1) + at(1, 1);
  float across = at(-1, 0) + at(1, 0), far_across = at(-2, 0) + at(2, 0);
  float down = at(0, -1) + at(0, 1), far_down = at(0, -2) + at(0, 2);
  float of_row, green, of_other_row;  // red and blue, in an even row
  if ((x ^ y) & 1) {
    of_row = (5 * own + 4 * across - corners - far_across + 0.5f * far_down) / 8;
    green = own;
    of_other_row = (5 * own + 4 * down - corners - far_down + 0.5f * far_across) / 8;
  } else {
    of_row = own;
    green = (4 * own + 2 * (across + down) - far_across - far_down) / 8;
    of_other_row = (6 * own + 2 * corners - 1.5f * (far_across + far_down)) / 8;
  }
  float red = y & 1 ? of_other_row : of_row, blue = y & 1 ? of_row : of_other_row;
  out[y * width + x] = make_uchar4(encoded(red), encoded(green), encoded(blue), 255);
}
