// Sums by compare-and-swap. Thread t adds `rounds` times to the cell t % cells, and cells lie `stride` apart.
template <class Word, class Add>
__device__ void swap_rounds(Word* sums, unsigned cells, int stride, int rounds, Add add) {
  Word* cell = sums + (blockIdx.x * blockDim.x + threadIdx.x) % cells * stride;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    Word seen = *cell, expected;
    do {
      expected = seen;
      seen = atomicCAS(cell, expected, add(expected));
    } while (seen != expected);
  }
}

extern "C" __global__ void swap_add(unsigned* sums, unsigned cells, int stride, int rounds) {
  swap_rounds(sums, cells, stride, rounds, [](unsigned sum) { return sum + 1; });
}

extern "C" __global__ void swap_add_double(unsigned long long* sums, unsigned cells, int stride, int rounds) {
  swap_rounds(sums, cells, stride, rounds,
              [](unsigned long long sum) { return __double_as_longlong(__longlong_as_double(sum) + 1); });
}

// A maximum soon stops changing, and then every swap succeeds.
extern "C" __global__ void swap_max(unsigned* tops, unsigned cells, const float* values) {
  const float value = values[blockIdx.x * blockDim.x + threadIdx.x];
  swap_rounds(tops, cells, 1, 1, [=](unsigned top) { return __float_as_uint(fmaxf(__uint_as_float(top), value)); });
}

// Swaps that are never repeated.
extern "C" __global__ void swap_once(unsigned* sums, unsigned cells, int stride, int rounds) {
  unsigned* cell = sums + (blockIdx.x * blockDim.x + threadIdx.x) % cells * stride;
  unsigned seen = 0;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) seen = atomicCAS(cell, seen, seen + 1);
}

extern "C" __global__ void swap_keyed(unsigned* sums, const int* keys) {
  swap_rounds(sums + keys[blockIdx.x * blockDim.x + threadIdx.x], 1, 0, 1, [](unsigned sum) { return sum + 1; });
}
