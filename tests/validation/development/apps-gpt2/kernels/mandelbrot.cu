// Escape times, which differ from pixel to pixel.
extern "C" __global__ void mandelbrot(int* counts, int n, int limit) {
  int px = blockIdx.x * blockDim.x + threadIdx.x, py = blockIdx.y * blockDim.y + threadIdx.y, count = 0;
  float cx = 3.0f * px / n - 2, cy = 3.0f * py / n - 1.5f, x = 0, y = 0;
  for (; count < limit && x * x + y * y < 4; ++count) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy, x = next;
  }
  counts[py * n + px] = count;
}
