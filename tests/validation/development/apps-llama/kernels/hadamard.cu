// A Walsh-Hadamard transform of each row in shared memory.
extern "C" __global__ void hadamard(const float* in, float* out, int n) {
  extern __shared__ float row[];
  for (int i = threadIdx.x; i < n; i += blockDim.x) row[i] = in[blockIdx.x * n + i];
  for (int span = 1; span < n; span *= 2) {
    __syncthreads();
    for (int t = threadIdx.x; t < n / 2; t += blockDim.x) {
      int i = 2 * t - (t & (span - 1));
      float a = row[i], b = row[i + span];
      row[i] = a + b, row[i + span] = a - b;
    }
  }
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) out[blockIdx.x * n + i] = row[i];
}
