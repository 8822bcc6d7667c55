// Reed-Solomon parity shards for storage. Bytes multiply in GF(256) by doubling, sixteen to a thread.
__device__ unsigned doubled(unsigned bytes) { return (bytes & 0x7f7f7f7f) << 1 ^ (bytes >> 7 & 0x01010101) * 0x1d; }

extern "C" __global__ void erasure_code(const uint4* __restrict__ data, const unsigned char* __restrict__ matrix,
                                        uint4* __restrict__ parity, int shards, int length) {
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= length) return;
  uint4 sums[PARITY] = {};
  for (int shard = 0; shard < shards; ++shard) {
    uint4 v = data[size_t(shard) * length + index];
    unsigned factors[PARITY];
#pragma unroll
    for (int p = 0; p < PARITY; ++p) factors[p] = matrix[shard * PARITY + p];
#pragma unroll
    for (int bit = 0; bit < 8; ++bit) {
#pragma unroll
      for (int p = 0; p < PARITY; ++p)
        if (factors[p] >> bit & 1) sums[p].x ^= v.x, sums[p].y ^= v.y, sums[p].z ^= v.z, sums[p].w ^= v.w;
      v = make_uint4(doubled(v.x), doubled(v.y), doubled(v.z), doubled(v.w));
    }
  }
#pragma unroll
  for (int p = 0; p < PARITY; ++p) parity[size_t(p) * length + index] = sums[p];
}
