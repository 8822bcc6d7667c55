// One compare-and-exchange step of a bitonic sort in global memory, and a whole sort of each tile in shared memory.
extern "C" __global__ void bitonic_step(float* keys, int run, int distance) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, i = 2 * t - (t & (distance - 1));
  float a = keys[i], b = keys[i + distance];
  keys[i] = i & run ? fmaxf(a, b) : fminf(a, b);
  keys[i + distance] = i & run ? fminf(a, b) : fmaxf(a, b);
}
extern "C" __global__ void bitonic_tile(const float* in, float* out) {
  __shared__ float keys[1024];
  int t = threadIdx.x, first = blockIdx.x * 1024;
  keys[t] = in[first + t], keys[t + 512] = in[first + t + 512];
  for (int run = 2; run <= 1024; run *= 2)
    for (int distance = run / 2; distance > 0; distance /= 2) {
      __syncthreads();
      int i = 2 * t - (t & (distance - 1));
      float a = keys[i], b = keys[i + distance];
      if ((a > b) == !(i & run)) keys[i] = b, keys[i + distance] = a;
    }
  __syncthreads();
  out[first + t] = keys[t], out[first + t + 512] = keys[t + 512];
}
