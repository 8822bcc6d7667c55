// Prices an Asian option along random paths.
__device__ float uniform(unsigned& state) {
  state ^= state << 13, state ^= state >> 17, state ^= state << 5;
  return (state >> 8) * 0x1p-24f + 0x1p-25f;
}
extern "C" __global__ void monte_carlo(float* payoffs, int steps) {
  unsigned path = blockIdx.x * blockDim.x + threadIdx.x, state = path * 2654435761u + 1;
  float price = 1, sum = 0;
  for (int step = 0; step < steps; ++step) {
    float radius = sqrtf(-2 * __logf(uniform(state)));
    price *= __expf(0.0001f + 0.01f * radius * __cosf(6.2831853f * uniform(state)));
    sum += price;
  }
  payoffs[path] = fmaxf(sum / steps - 1, 0);
}
