// A matrix times a vector, with a warp or a thread per output; TRANSPOSED reads the matrix by columns.
extern "C" __global__ void gemv_warp(const float4* a, const float4* x, float* y, int width) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  float sum = 0;
  for (int i = threadIdx.x % 32; i < width / 4; i += 32) {
    float4 u = a[(size_t)row * (width / 4) + i], v = x[i];
    sum += u.x * v.x + u.y * v.y + u.z * v.z + u.w * v.w;
  }
  for (int s = 16; s > 0; s /= 2) sum += __shfl_down_sync(~0u, sum, s);
  if (threadIdx.x % 32 == 0) y[row] = sum;
}
extern "C" __global__ void gemv_thread(const float* a, const float* x, float* y, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += a[TRANSPOSED ? i * n + row : row * n + i] * x[i];
  y[row] = sum;
}
