// The CRC-32 of a packet per thread, a byte at a time through a table that each block computes.
extern "C" __global__ void crc(const unsigned* packets, unsigned* sums, int words) {
  __shared__ unsigned table[256];
  unsigned entry = threadIdx.x, packet = blockIdx.x * 256 + threadIdx.x, sum = ~0u;
  for (int bit = 0; bit < 8; ++bit) entry = entry >> 1 ^ (entry & 1 ? 0xedb88320u : 0);
  table[threadIdx.x] = entry;
  __syncthreads();
  for (int i = 0; i < words; ++i) {
    sum ^= packets[packet * words + i];
    for (int byte = 0; byte < 4; ++byte) sum = table[sum & 255] ^ sum >> 8;
  }
  sums[packet] = ~sum;
}
