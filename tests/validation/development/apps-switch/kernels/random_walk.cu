// Random walks that return to their start now and then, as in sampling a graph for embeddings. Paths are [step][walk].
__device__ unsigned next_random(unsigned long long& state) {
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  unsigned mixed = (state >> 18 ^ state) >> 27;
  return __funnelshift_r(mixed, mixed, state >> 59);
}

extern "C" __global__ void random_walk(const int* starts, const int* offsets, const int* neighbours, int* paths,
                                       int walks, int steps, float restart) {
  int walk = blockIdx.x * blockDim.x + threadIdx.x;
  if (walk >= walks) return;
  unsigned long long state = (walk + 1) * 0x9e3779b97f4a7c15ull;
  int start = starts[walk], node = start;
  for (int step = 0; step < steps; ++step) {
    int first = offsets[node], degree = offsets[node + 1] - first;
    if (degree == 0 || next_random(state) * 0x1p-32f < restart)
      node = start;
    else
      node = neighbours[first + __umulhi(next_random(state), degree)];
    paths[size_t(step) * walks + walk] = node;
  }
}
