// Matches 256-bit descriptors: each query against every candidate.
extern "C" __global__ void hamming(const uint4* queries, const uint4* candidates, int* matches, int count) {
  __shared__ uint4 tile[256];
  int q = blockIdx.x * 128 + threadIdx.x, best = 1 << 30;
  uint4 mine[2] = {queries[2 * q], queries[2 * q + 1]};
  for (int first = 0; first < count; first += 128) {
    __syncthreads();
    for (int i = threadIdx.x; i < 256; i += 128) tile[i] = candidates[2 * first + i];
    __syncthreads();
    for (int j = 0; j < 128; ++j) {
      int bits = 0;
      for (int h = 0; h < 2; ++h) {
        uint4 a = mine[h], b = tile[2 * j + h];
        bits += __popc(a.x ^ b.x) + __popc(a.y ^ b.y) + __popc(a.z ^ b.z) + __popc(a.w ^ b.w);
      }
      best = min(best, bits << 20 | (first + j));
    }
  }
  matches[q] = best & 0xfffff;
}
