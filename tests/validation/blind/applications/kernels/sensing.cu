// Imaging, rendering and signal processing.
#ifndef BITS
#define BITS 4
#endif

__device__ int clamp(int x, int low, int high) { return min(max(x, low), high); }

// Denoises with 3 x 3 patches; the input is padded by radius + 1 on every side.
extern "C" __global__ void nonlocal_means(const float* __restrict__ in, float* out, int width, int height, int radius,
                                          float sharpness) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const int pad = radius + 1, pitch = width + 2 * pad;
  const float* centre = in + (y + pad) * pitch + x + pad;
  float sum = 0, total = 0;
  for (int dy = -radius; dy <= radius; ++dy)
    for (int dx = -radius; dx <= radius; ++dx) {
      const float* other = centre + dy * pitch + dx;
      float distance = 0;
      for (int j = -1; j <= 1; ++j)
        for (int i = -1; i <= 1; ++i) {
          const float d = centre[j * pitch + i] - other[j * pitch + i];
          distance += d * d;
        }
      const float weight = __expf(-sharpness * distance);
      sum += weight * *other;
      total += weight;
    }
  out[y * width + x] = sum / total;
}

// Fuses a depth image into a cube of (signed distance, weight) voxels in front of the camera.
extern "C" __global__ void depth_fusion(const float* __restrict__ depths, float2* volume, int n, float voxel, int width,
                                        int height, float focal, float truncation) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;
  const float px = (x - n / 2) * voxel, py = (y - n / 2) * voxel;
  for (int z = 0; z < n; ++z) {
    const float pz = 0.5f + z * voxel, scale = focal / pz;
    const int u = __float2int_rn(px * scale) + width / 2, v = __float2int_rn(py * scale) + height / 2;
    if (u < 0 || v < 0 || u >= width || v >= height) continue;
    const float gap = depths[v * width + u] - pz;
    if (gap < -truncation) continue;
    const int at = (z * n + y) * n + x;
    const float2 old = volume[at];
    volume[at] = {(old.x * old.y + fminf(1.f, gap / truncation)) / (old.y + 1), fminf(old.y + 1, 64.f)};
  }
}

// Removes radial and tangential lens distortion from an RGB image.
extern "C" __global__ void undistort(const unsigned char* __restrict__ in, unsigned char* out, int width, int height,
                                     float focal, float k1, float k2, float p1, float p2) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const float a = (x - 0.5f * width) / focal, b = (y - 0.5f * height) / focal, r2 = a * a + b * b;
  const float radial = 1 + r2 * (k1 + r2 * k2);
  const float u = focal * (a * radial + 2 * p1 * a * b + p2 * (r2 + 2 * a * a)) + 0.5f * width;
  const float v = focal * (b * radial + 2 * p2 * a * b + p1 * (r2 + 2 * b * b)) + 0.5f * height;
  const int i = clamp(floorf(u), 0, width - 2), j = clamp(floorf(v), 0, height - 2);
  const float fx = __saturatef(u - i), fy = __saturatef(v - j);
  const unsigned char *top = in + 3 * (j * width + i), *bottom = top + 3 * width;
  for (int c = 0; c < 3; ++c) {
    const float upper = top[c] * (1 - fx) + top[c + 3] * fx, lower = bottom[c] * (1 - fx) + bottom[c + 3] * fx;
    out[3 * (y * width + x) + c] = upper * (1 - fy) + lower * fy + 0.5f;
  }
}

// Blends each 16 x 16 tile's Gaussians front to back. Centres are relative to the tile.
extern "C" __global__ void splat_blend(const int* starts, const int* ids, const float2* centres, const float4* conics,
                                       const float* colours, float4* image) {
  __shared__ int id[256];
  __shared__ float2 centre[256];
  __shared__ float4 conic[256];
  const int tile = blockIdx.y * gridDim.x + blockIdx.x, me = threadIdx.y * 16 + threadIdx.x, end = starts[tile + 1];
  float r = 0, g = 0, b = 0, light = 1;
  for (int first = starts[tile]; first < end; first += 256) {
    __syncthreads();
    if (first + me < end) {
      id[me] = ids[first + me];
      centre[me] = centres[first + me];
      conic[me] = conics[id[me]];
    }
    __syncthreads();
    for (int i = 0; i < min(256, end - first); ++i) {
      const float dx = centre[i].x - threadIdx.x, dy = centre[i].y - threadIdx.y;
      const float4 c = conic[i];
      const float power = -0.5f * (c.x * dx * dx + c.z * dy * dy + c.y * dx * dy);
      const float alpha = fminf(0.99f, c.w * __expf(power));
      if (alpha < 1.f / 255) continue;
      const float* colour = colours + 3 * id[i];
      r += colour[0] * alpha * light;
      g += colour[1] * alpha * light;
      b += colour[2] * alpha * light;
      light *= 1 - alpha;
    }
  }
  image[(blockIdx.y * 16 + threadIdx.y) * gridDim.x * 16 + blockIdx.x * 16 + threadIdx.x] = {r, g, b, light};
}

// Nine orientation bins for each 8 x 8 cell; a block of 32 x 8 covers four cells.
extern "C" __global__ void oriented_gradients(const unsigned char* __restrict__ in, float* cells, int width,
                                              int height) {
  __shared__ float bins[4 * 9];
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, me = threadIdx.y * 32 + threadIdx.x;
  if (me < 36) bins[me] = 0;
  __syncthreads();
  const float gx = in[y * width + min(x + 1, width - 1)] - in[y * width + max(x - 1, 0)];
  const float gy = in[min(y + 1, height - 1) * width + x] - in[max(y - 1, 0) * width + x];
  const float size = sqrtf(gx * gx + gy * gy), place = atan2f(gy, gx) * (9 / 3.14159265f) + 17.5f;
  const int low = place;
  float* cell = bins + threadIdx.x / 8 * 9;
  atomicAdd(cell + low % 9, size * (low + 1 - place));
  atomicAdd(cell + (low + 1) % 9, size * (place - low));
  __syncthreads();
  if (me < 36) cells[(blockIdx.y * gridDim.x + blockIdx.x) * 36 + me] = bins[me];
}

// A warp spreads one radio visibility over the grid, with taps oversampled 8 times.
extern "C" __global__ void visibility_gridding(const float2* places, const float2* values,
                                               const float2* __restrict__ taps, float2* grid, int count, int n,
                                               int support) {
  const int sample = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  if (sample >= count) return;
  const float2 place = places[sample], value = values[sample];
  const int u = place.x * 8, v = place.y * 8, area = support * support;
  const float2* weights = taps + ((v & 7) * 8 + (u & 7)) * area;
  for (int tap = threadIdx.x % 32; tap < area; tap += 32) {
    const float2 w = weights[tap];
    float2* cell = grid + (v / 8 + tap / support - support / 2) * n + u / 8 + tap % support - support / 2;
    atomicAdd(&cell->x, value.x * w.x - value.y * w.y);
    atomicAdd(&cell->y, value.x * w.y + value.y * w.x);
  }
}

// Radar detection along range against the greater of the two neighbouring noise estimates.
extern "C" __global__ void cfar(const float2* echoes, float* ratios, unsigned char* hits, int ranges, int guard,
                                int training, float threshold) {
  extern __shared__ float power[];
  const int reach = guard + training, first = blockIdx.x * blockDim.x, row = blockIdx.y * ranges;
  for (int i = threadIdx.x; i < blockDim.x + 2 * reach; i += blockDim.x) {
    const float2 echo = echoes[row + clamp(first + i - reach, 0, ranges - 1)];
    power[i] = echo.x * echo.x + echo.y * echo.y;
  }
  __syncthreads();
  const int range = first + threadIdx.x, me = threadIdx.x + reach;
  if (range >= ranges) return;
  float before = 0, after = 0;
  for (int i = guard + 1; i <= reach; ++i) {
    before += power[me - i];
    after += power[me + i];
  }
  const float decibels = 10 * log10f(power[me] * training / fmaxf(before, after));
  ratios[row + range] = decibels;
  hits[row + range] = decibels > threshold;
}

// Equalises each symbol and gives max-log soft bits.
extern "C" __global__ void soft_demap(const float2* received, const float2* channel, const float2* constellation,
                                      signed char* soft, int count, float precision) {
  __shared__ float2 points[1 << BITS];
  if (threadIdx.x < 1 << BITS) points[threadIdx.x] = constellation[threadIdx.x];
  __syncthreads();
  const int me = blockIdx.x * blockDim.x + threadIdx.x;
  if (me >= count) return;
  const float2 y = received[me], h = channel[me];
  const float gain = h.x * h.x + h.y * h.y, re = (y.x * h.x + y.y * h.y) / gain, im = (y.y * h.x - y.x * h.y) / gain;
  float best[BITS][2];
  for (int bit = 0; bit < BITS; ++bit) best[bit][0] = best[bit][1] = 1e30f;
#pragma unroll
  for (int p = 0; p < 1 << BITS; ++p) {
    const float dx = re - points[p].x, dy = im - points[p].y, distance = dx * dx + dy * dy;
#pragma unroll
    for (int bit = 0; bit < BITS; ++bit) best[bit][p >> bit & 1] = fminf(best[bit][p >> bit & 1], distance);
  }
  for (int bit = 0; bit < BITS; ++bit)
    soft[me * BITS + bit] = clamp(__float2int_rn((best[bit][1] - best[bit][0]) * gain * precision), -127, 127);
}
