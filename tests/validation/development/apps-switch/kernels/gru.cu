// The recurrence of a gated recurrent unit, a block to a sequence. Each of 3 x HIDDEN threads keeps one gate's weights
// in registers. The inputs have been projected already.
__device__ float sigmoid(float x) { return 1 / (1 + __expf(-x)); }

extern "C" __global__ void __launch_bounds__(3 * HIDDEN)
    gru(const float* __restrict__ inputs, const float* __restrict__ weights, const float* __restrict__ biases,
        float* __restrict__ outputs, int steps) {
  __shared__ __align__(16) float state[HIDDEN];
  __shared__ float gates[2 * HIDDEN];
  int gate = threadIdx.x, unit = gate - 2 * HIDDEN;
  float row[HIDDEN], bias = biases[gate];
#pragma unroll
  for (int i = 0; i < HIDDEN; ++i) row[i] = weights[i * 3 * HIDDEN + gate];
  if (unit >= 0) state[unit] = 0;
  __syncthreads();
  for (int step = 0; step < steps; ++step) {
    size_t frame = size_t(blockIdx.x) * steps + step;
    float input = inputs[frame * 3 * HIDDEN + gate], sum = bias;
#pragma unroll
    for (int i = 0; i < HIDDEN; ++i) sum += row[i] * state[i];
    if (unit < 0) gates[gate] = sigmoid(input + sum);
    __syncthreads();
    if (unit >= 0) {
      float candidate = tanhf(input + gates[unit] * sum);
      outputs[frame * HIDDEN + unit] = state[unit] = candidate + gates[HIDDEN + unit] * (state[unit] - candidate);
    }
    __syncthreads();
  }
}
