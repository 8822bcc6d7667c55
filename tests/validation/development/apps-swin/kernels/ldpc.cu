// Layered min-sum decoding of a quasi-cyclic LDPC code. A block per codeword, a thread per check of a layer.
// The base matrix has 3 * DEGREE columns, and each layer takes one of every three.
extern "C" __global__ void ldpc(const signed char* __restrict__ received, const unsigned char* __restrict__ choices,
                                const short* __restrict__ shifts, unsigned* __restrict__ bits, int layers, int rounds) {
  extern __shared__ short beliefs[];
  int lift = blockDim.x, check = threadIdx.x, length = 3 * DEGREE * lift;
  signed char* messages = (signed char*)(beliefs + length);
  for (int i = check; i < length; i += lift) beliefs[i] = received[size_t(blockIdx.x) * length + i];
  for (int i = 0; i < layers * DEGREE; ++i) messages[i * lift + check] = 0;
  __syncthreads();
  for (int round = 0; round < rounds; ++round)
    for (int layer = 0; layer < layers; ++layer) {
      int places[DEGREE], values[DEGREE], least = 127, second = 127, signs = 0;
#pragma unroll
      for (int i = 0; i < DEGREE; ++i) {
        int edge = layer * DEGREE + i, turned = check + shifts[edge];
        places[i] = (3 * i + choices[edge]) * lift + (turned < lift ? turned : turned - lift);
        values[i] = beliefs[places[i]] - messages[edge * lift + check];
        second = min(second, max(least, abs(values[i])));
        least = min(least, abs(values[i]));
        signs ^= values[i];
      }
#pragma unroll
      for (int i = 0; i < DEGREE; ++i) {
        int size = (abs(values[i]) == least ? second : least) * 3 / 4, message = (signs ^ values[i]) < 0 ? -size : size;
        messages[(layer * DEGREE + i) * lift + check] = message;
        beliefs[places[i]] = values[i] + message;
      }
      __syncthreads();
    }
  for (int i = check; i < length; i += lift) {
    unsigned word = __ballot_sync(~0u, beliefs[i] < 0);
    if (check % 32 == 0) bits[(size_t(blockIdx.x) * length + i) / 32] = word;
  }
}
