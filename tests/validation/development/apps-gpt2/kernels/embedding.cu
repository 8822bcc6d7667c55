// Sums a bag of table rows per sample, with a thread per column.
extern "C" __global__ void embedding(const float* table, const int* ids, float* out, int bag) {
  int sample = blockIdx.x * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int j = 0; j < bag; ++j) sum += table[(size_t)ids[sample * bag + j] * blockDim.x + threadIdx.x];
  out[sample * blockDim.x + threadIdx.x] = sum;
}
