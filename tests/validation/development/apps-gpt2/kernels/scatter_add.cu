// Adds each edge's features to its node, as graph networks do.
extern "C" __global__ void scatter_add(const float* messages, const int* nodes, float* sums, int features) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&sums[nodes[i / features] * features + i % features], messages[i]);
}
