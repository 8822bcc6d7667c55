// Lucas-Kanade tracking of corners between two grey frames: a warp per corner, a fixed number of refinements.
constexpr int kArea = WINDOW * WINDOW, kShare = (kArea + 31) / 32;

__device__ float sample(const unsigned char* image, int width, int height, float x, float y) {
  x = fminf(fmaxf(x, 0), width - 2), y = fminf(fmaxf(y, 0), height - 2);
  int column = x, row = y;
  const unsigned char* p = image + row * width + column;
  float upper = p[0] + (x - column) * (p[1] - p[0]), lower = p[width] + (x - column) * (p[width + 1] - p[width]);
  return upper + (y - row) * (lower - upper);
}

__device__ float warp_sum(float value) {
  for (int distance = 16; distance; distance /= 2) value += __shfl_xor_sync(~0u, value, distance);
  return value;
}

extern "C" __global__ void feature_track(const unsigned char* __restrict__ before,
                                         const unsigned char* __restrict__ after, const float2* __restrict__ corners,
                                         float2* __restrict__ moved, int count, int width, int height, int rounds) {
  int corner = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  if (corner >= count) return;
  float2 at = make_float2(corners[corner].x * width, corners[corner].y * height);
  float patch[kShare], dx[kShare], dy[kShare], xx = 0, xy = 0, yy = 0;
#pragma unroll
  for (int i = 0; i < kShare; ++i) {
    int pixel = 32 * i + lane;
    if (pixel >= kArea) continue;
    float x = at.x + (pixel % WINDOW - WINDOW / 2), y = at.y + (pixel / WINDOW - WINDOW / 2);
    patch[i] = sample(before, width, height, x, y);
    dx[i] = (sample(before, width, height, x + 1, y) - sample(before, width, height, x - 1, y)) / 2;
    dy[i] = (sample(before, width, height, x, y + 1) - sample(before, width, height, x, y - 1)) / 2;
    xx += dx[i] * dx[i], xy += dx[i] * dy[i], yy += dy[i] * dy[i];
  }
  xx = warp_sum(xx) + 1, xy = warp_sum(xy), yy = warp_sum(yy) + 1;
  float inverse = 1 / (xx * yy - xy * xy);
  for (int round = 0; round < rounds; ++round) {
    float along_x = 0, along_y = 0;
#pragma unroll
    for (int i = 0; i < kShare; ++i) {
      int pixel = 32 * i + lane;
      if (pixel >= kArea) continue;
      float x = at.x + (pixel % WINDOW - WINDOW / 2), y = at.y + (pixel / WINDOW - WINDOW / 2);
      float error = patch[i] - sample(after, width, height, x, y);
      along_x += error * dx[i], along_y += error * dy[i];
    }
    along_x = warp_sum(along_x), along_y = warp_sum(along_y);
    at.x += (yy * along_x - xy * along_y) * inverse, at.y += (xx * along_y - xy * along_x) * inverse;
  }
  if (lane == 0) moved[corner] = make_float2(at.x / width, at.y / height);
}
