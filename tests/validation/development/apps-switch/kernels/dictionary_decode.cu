// Decodes a column as Parquet stores it: codes of a few bits, packed tightly, that index a dictionary of values.
// The packed words end with a spare one.
extern "C" __global__ void dictionary_decode(const unsigned* __restrict__ packed,
                                             const long long* __restrict__ dictionary,
                                             const unsigned* __restrict__ present, long long* __restrict__ column,
                                             int bits, int rows) {
  for (int row = blockIdx.x * blockDim.x + threadIdx.x; row < rows; row += gridDim.x * blockDim.x) {
    long long position = 1ll * row * bits, value = 0;
    if (!present || present[row / 32] >> row % 32 & 1) {
      unsigned code = __funnelshift_r(packed[position >> 5], packed[(position >> 5) + 1], position & 31);
      value = dictionary[code & ((1u << bits) - 1)];
    }
    column[row] = value;
  }
}
