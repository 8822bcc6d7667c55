// SHAKE128 expands 32-byte seeds into streams, as lattice signatures do for their matrices. A thread per seed.
using Word = unsigned long long;

__constant__ Word kRounds[24] = {0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000,
                                 0x000000000000808b, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
                                 0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
                                 0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
                                 0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
                                 0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008};

__device__ Word rotated(Word word, int bits) { return word << bits | word >> (-bits & 63); }

__device__ __forceinline__ void permute(Word (&a)[25]) {
  constexpr int kTurns[25] = {0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43,
                              25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14};
  for (int round = 0; round < 24; ++round) {
    Word columns[5], b[25];
#pragma unroll
    for (int x = 0; x < 5; ++x) columns[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
#pragma unroll
    for (int i = 0; i < 25; ++i) {
      int x = i % 5, y = i / 5;
      b[y + (2 * x + 3 * y) % 5 * 5] =
          rotated(a[i] ^ columns[(x + 4) % 5] ^ rotated(columns[(x + 1) % 5], 1), kTurns[i]);
    }
#pragma unroll
    for (int i = 0; i < 25; ++i) a[i] = b[i] ^ (~b[i / 5 * 5 + (i + 1) % 5] & b[i / 5 * 5 + (i + 2) % 5]);
    a[0] ^= kRounds[round];
  }
}

extern "C" __global__ void shake(const Word* __restrict__ seeds, Word* __restrict__ streams, int count, int blocks) {
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= count) return;
  Word state[25] = {};
#pragma unroll
  for (int i = 0; i < 4; ++i) state[i] = seeds[4 * index + i];
  state[4] = 0x1f, state[20] = 1ull << 63;
  for (int block = 0; block < blocks; ++block) {
    permute(state);
#pragma unroll
    for (int i = 0; i < 21; ++i) streams[(size_t(index) * blocks + block) * 21 + i] = state[i];
  }
}
