// A median filter on bytes, by a partial selection sort in registers.
extern "C" __global__ void median(const unsigned char* in, unsigned char* out, int n) {
  constexpr int count = SIDE * SIDE;
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, v[count];
  if (x + SIDE > n || y + SIDE > n) return;
#pragma unroll
  for (int i = 0; i < count; ++i) v[i] = in[(y + i / SIDE) * n + x + i % SIDE];
#pragma unroll
  for (int i = 0; i <= count / 2; ++i)
#pragma unroll
    for (int j = i + 1; j < count; ++j) {
      int low = min(v[i], v[j]);
      v[j] = max(v[i], v[j]), v[i] = low;
    }
  out[(y + SIDE / 2) * n + x + SIDE / 2] = v[count / 2];
}
