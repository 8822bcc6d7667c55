// A round of label propagation: each node takes the label with the most weight among its neighbours.
// A warp per node tallies in a hash table of SLOTS places, a power of two above every degree.
extern "C" __global__ void __launch_bounds__(128)
    communities(const int* __restrict__ offsets, const int* __restrict__ neighbours, const float* __restrict__ weights,
                const int* __restrict__ labels, int* __restrict__ next_labels, int nodes) {
  __shared__ int keys[4][SLOTS];
  __shared__ float tallies[4][SLOTS];
  int warp = threadIdx.x / 32, lane = threadIdx.x % 32, node = blockIdx.x * 4 + warp;
  if (node >= nodes) return;
  for (int slot = lane; slot < SLOTS; slot += 32) keys[warp][slot] = -1, tallies[warp][slot] = 0;
  __syncwarp();
  for (int edge = offsets[node] + lane, end = offsets[node + 1]; edge < end; edge += 32) {
    int label = labels[neighbours[edge]];
    unsigned slot = __umulhi(label * 2654435761u, SLOTS);
    while (true) {
      int found = atomicCAS(&keys[warp][slot], -1, label);
      if (found == -1 || found == label) break;
      slot = (slot + 1) % SLOTS;
    }
    atomicAdd(&tallies[warp][slot], weights[edge]);
  }
  __syncwarp();
  float most = 0;
  int best = labels[node];
  for (int slot = lane; slot < SLOTS; slot += 32)
    if (tallies[warp][slot] > most) most = tallies[warp][slot], best = keys[warp][slot];
  for (int distance = 16; distance; distance /= 2) {
    float other_most = __shfl_down_sync(~0u, most, distance);
    int other = __shfl_down_sync(~0u, best, distance);
    if (other_most > most) most = other_most, best = other;
  }
  if (lane == 0) next_labels[node] = best;
}
