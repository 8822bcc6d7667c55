// A stream cipher of additions, rotations and exclusive ors: 64 bytes per thread.
__device__ void mix(unsigned& a, unsigned& b, unsigned& d, int bits) { a += b, d = __funnelshift_l(d ^ a, d ^ a, bits); }
extern "C" __global__ void chacha(const unsigned* key, uint4* text, int rounds) {
  unsigned block = blockIdx.x * blockDim.x + threadIdx.x, x[16];
  for (int i = 0; i < 16; ++i) x[i] = i == 12 ? block : key[i];
  for (int round = 0; round < rounds; round += 2) {
#pragma unroll
    for (int q = 0; q < 8; ++q) {
      int s = q / 4;
      unsigned &a = x[q % 4], &b = x[4 + (q + s) % 4], &c = x[8 + (q + 2 * s) % 4], &d = x[12 + (q + 3 * s) % 4];
      mix(a, b, d, 16), mix(c, d, b, 12), mix(a, b, d, 8), mix(c, d, b, 7);
    }
  }
  for (int i = 0; i < 4; ++i) {
    uint4 t = text[4 * block + i];
    text[4 * block + i] = {t.x ^ x[4 * i], t.y ^ x[4 * i + 1], t.z ^ x[4 * i + 2], t.w ^ x[4 * i + 3]};
  }
}
