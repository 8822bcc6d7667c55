// One step of the Adam optimiser.
extern "C" __global__ void adam(float* weights, const float* gradients, float* first, float* second, int n, float rate) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float g = gradients[i], m = 0.9f * first[i] + 0.1f * g, v = 0.999f * second[i] + 0.001f * g * g;
    first[i] = m, second[i] = v;
    weights[i] -= rate * m / (sqrtf(v) + 1e-8f);
  }
}
