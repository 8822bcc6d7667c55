// An American option per block, rolled back through a binomial tree in shared memory.
extern "C" __global__ void binomial(const float* strikes, float* prices, int steps) {
  extern __shared__ float values[];
  float strike = strikes[blockIdx.x], *from = values, *to = values + steps + 1;
  for (int i = threadIdx.x; i <= steps; i += blockDim.x) from[i] = fmaxf(strike - __expf(0.01f * (2 * i - steps)), 0);
  for (int level = steps - 1; level >= 0; --level) {
    __syncthreads();
    for (int i = threadIdx.x; i <= level; i += blockDim.x)
      to[i] = fmaxf(0.4999f * (from[i] + from[i + 1]), strike - __expf(0.01f * (2 * i - level)));
    float* swapped = from;
    from = to, to = swapped;
  }
  if (threadIdx.x == 0) prices[blockIdx.x] = from[0];
}
