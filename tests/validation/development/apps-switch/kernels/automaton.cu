// Runs a deterministic automaton over strings, as a regular expression filter does, and counts the matches in each.
// Bytes map to 32 classes, and the states below `accepting` are matches.
extern "C" __global__ void automaton(const unsigned char* __restrict__ text, const int* __restrict__ offsets,
                                     const int* __restrict__ lengths, const unsigned char* __restrict__ classes,
                                     const unsigned short* __restrict__ transitions, int* __restrict__ matches,
                                     int strings, int states, int accepting) {
  __shared__ unsigned char class_of[256];
  for (int i = threadIdx.x; i < 256; i += blockDim.x) class_of[i] = classes[i];
#if STAGED
  extern __shared__ unsigned short table[];
  for (int i = threadIdx.x; i < states * 32; i += blockDim.x) table[i] = transitions[i];
#else
  const unsigned short* table = transitions;
#endif
  __syncthreads();
  for (int string = blockIdx.x * blockDim.x + threadIdx.x; string < strings; string += gridDim.x * blockDim.x) {
    const unsigned char* bytes = text + offsets[string];
    int state = states - 1, found = 0;
    for (int i = 0, length = lengths[string]; i < length; ++i) {
      state = table[state * 32 + class_of[bytes[i]]];
      found += state < accepting;
    }
    matches[string] = found;
  }
}
