// Parallel-beam tomography: each pixel sums its interpolated detector value over all angles.
extern "C" __global__ void backproject(const float* __restrict__ sinogram, float* image, int n, int angles) {
  int px = blockIdx.x * blockDim.x + threadIdx.x, py = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int a = 0; a < angles; ++a) {
    float s, c;
    __sincosf(3.14159265f / angles * a, &s, &c);
    float place = (px - n / 2) * c + (py - n / 2) * s + n;
    int bin = place;
    float low = sinogram[a * 2 * n + bin], high = sinogram[a * 2 * n + bin + 1];
    sum += low + (place - bin) * (high - low);
  }
  image[py * n + px] = sum;
}
