// The cheapest path through a hidden Markov model, with a block per sequence and a thread per state.
extern "C" __global__ void viterbi(const unsigned char* __restrict__ symbols, const float* __restrict__ transitions,
                                   const float* __restrict__ emissions, unsigned char* origins, unsigned char* paths,
                                   int steps) {
  __shared__ float costs[2][STATES];
  int state = threadIdx.x, first = blockIdx.x * steps;
  costs[0][state] = 0;
  __syncthreads();
  for (int t = 0; t < steps; ++t) {
    float least = INFINITY;
    int origin = 0;
#pragma unroll 8
    for (int from = 0; from < STATES; ++from) {
      float cost = costs[t & 1][from] + transitions[from * STATES + state];
      if (cost < least) least = cost, origin = from;
    }
    costs[~t & 1][state] = least + emissions[symbols[first + t] * STATES + state];
    origins[(first + t) * STATES + state] = origin;
    __syncthreads();
  }
  if (threadIdx.x) return;
  for (int other = 1; other < STATES; ++other)
    if (costs[steps & 1][other] < costs[steps & 1][state]) state = other;
  for (int t = steps - 1; t >= 0; --t) {
    paths[first + t] = state;
    state = origins[(first + t) * STATES + state];
  }
}
