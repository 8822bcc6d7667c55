// Rounds of table look-ups in shared memory, as AES has them.
extern "C" __global__ void table_cipher(const unsigned* tables, const uint4* in, uint4* out, int n) {
  __shared__ unsigned t[4][256];
  for (int i = threadIdx.x; i < 1024; i += blockDim.x) t[i / 256][i % 256] = tables[i];
  __syncthreads();
  auto column = [&](unsigned a, unsigned b, unsigned c, unsigned d) {
    return t[0][a >> 24] ^ t[1][b >> 16 & 255] ^ t[2][c >> 8 & 255] ^ t[3][d & 255];
  };
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    uint4 s = in[i];
    for (int round = 0; round < 10; ++round)
      s = {column(s.x, s.y, s.z, s.w), column(s.y, s.z, s.w, s.x), column(s.z, s.w, s.x, s.y), column(s.w, s.x, s.y, s.z)};
    out[i] = s;
  }
}
