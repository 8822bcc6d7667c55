// Probes a bucketed hash table and sums the payloads that match. An entry keeps only its key's quotient.
extern "C" __global__ void hash_join(const unsigned* keys, const int* bucket_starts, const unsigned* quotients,
                                     const float* payloads, float* sums, unsigned buckets, int rows) {
  for (int row = blockIdx.x * blockDim.x + threadIdx.x; row < rows; row += gridDim.x * blockDim.x) {
    unsigned key = keys[row], bucket = key % buckets, quotient = key / buckets;
    float sum = 0;
    for (int entry = bucket_starts[bucket], end = bucket_starts[bucket + 1]; entry < end; ++entry)
      if (quotients[entry] == quotient) sum += payloads[entry];
    sums[row] = sum;
  }
}
