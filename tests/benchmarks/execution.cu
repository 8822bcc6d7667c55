// Kernels of the kinds whose results steer programs. Each takes an array of keys and one for results, of 2^18 words.
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define KERNEL extern "C" __global__ void

KERNEL stencil(const float* in, float* out, int n) {
  const int side = 512, x = THREAD % side, y = THREAD / side, i = THREAD;
  if (x == 0 || y == 0 || x == side - 1 || i + side >= n) return;
  out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
}

KERNEL reduction(const float* in, float* out, int) {
  __shared__ float part[256];
  part[threadIdx.x] = in[THREAD];
  for (int half = blockDim.x / 2; __syncthreads(), half > 0; half /= 2) {
    if (threadIdx.x < half) part[threadIdx.x] = fmaxf(part[threadIdx.x], part[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) out[blockIdx.x] = part[0];
}

KERNEL oscillators(const int* keys, float* out, int n) {
  float x = keys[THREAD] % 7, v = 0;
  for (int step = 0; step < n >> 12; ++step) v += 0.01f * (-x - 0.1f * v * (x * x - 1)), x += 0.01f * v;
  out[THREAD] = x;
}

KERNEL search(const int* keys, int* out, int n) {
  const int own = keys[THREAD];
  if (own % 4 != 0) return;
  for (int edge = 0; edge < own / 4 % 12; ++edge) {
    const int other = keys[(THREAD + edge) & (n - 1)] & (n - 1);
    if (keys[other] % 3 == 0) atomicMin(out + other, -edge);
  }
}

KERNEL scan(const int* keys, int* out, int) {
  __shared__ int totals[8];
  int sum = keys[THREAD] & 15;
  for (int by = 1; by < 32; by *= 2) {
    const int earlier = __shfl_up_sync(~0U, sum, by);
    if (threadIdx.x % 32 >= by) sum += earlier;
  }
  if (threadIdx.x % 32 == 31) totals[threadIdx.x / 32] = sum;
  __syncthreads();
  for (int warp = 0; warp < threadIdx.x / 32; ++warp) sum += totals[warp];
  out[THREAD] = sum;
}

KERNEL pairs(const float2* points, int* out, int n) {
  const float2 own = points[THREAD / 2];
  int count = 0;
  for (int cell = -1; cell <= 1; ++cell) {
    const int first = (THREAD / 16 + 37 * cell) * 8 & (n / 4 - 1), end = first + 6 + __float_as_int(points[first].x) % 5;
    for (int i = first; i < end; ++i) {
      const float dx = points[i].x - own.x, dy = points[i].y - own.y;
      count += dx * dx + dy * dy < 0.1f;
    }
  }
  out[THREAD] = count;
}
