// Tests keys against a Bloom filter, and stops at the first bit that is clear.
extern "C" __global__ void bloom(const unsigned* filter, const unsigned long long* keys, unsigned char* found, int words) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, probe = 0;
  unsigned long long hash = keys[i];
  for (; probe < 6; ++probe) {
    hash = (hash ^ hash >> 31) * 0x9e3779b97f4a7c15ull + 1;
    if (!(filter[(hash >> 37) % words] >> (hash >> 32 & 31) & 1)) break;
  }
  found[i] = probe == 6;
}
