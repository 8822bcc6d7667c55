// A private array that each thread writes and then reads back, `span` words at a time.
template <int Words>
__device__ void write_then_read(float* out, int span, int rounds) {
  float frame[Words], sum = threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    for (int first = 0; first < Words; first += span) {
#pragma unroll 4
      for (int i = 0; i < span; ++i) frame[first + i] = sum + i;
#pragma unroll 4
      for (int i = 0; i < span; ++i) sum += frame[first + (i ^ 1)];
    }
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

// It is written once, and read at places that differ between lanes.
template <int Words>
__device__ void write_then_pick(float* out, int reads) {
  float frame[Words], sum = 0;
#pragma unroll 8
  for (int i = 0; i < Words; ++i) frame[i] = threadIdx.x + i;
  unsigned key = blockIdx.x * blockDim.x + threadIdx.x;
  for (int read = 0; read < reads; ++read) sum += frame[((key = key * 1664525u + 1013904223u) * key >> 16) % Words];
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

#define FRAMES(words)                                                                                              \
  extern "C" __global__ void reread_##words(float* out, int span, int rounds) { write_then_read<words>(out, span, rounds); } \
  extern "C" __global__ void pick_##words(float* out, int reads) { write_then_pick<words>(out, reads); }
FRAMES(32)
FRAMES(128)
FRAMES(512)
