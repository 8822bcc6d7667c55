// One level of a breadth-first search, in each direction. Vertices with a level above `depth` are not yet visited.
extern "C" __global__ void top_down(const int* frontier, const int* starts, const int* degrees, const int* neighbours,
                                    const int* levels, int* parents, int depth) {
  int vertex = frontier[(blockIdx.x * blockDim.x + threadIdx.x) / 32];
  for (int start = starts[vertex], degree = degrees[vertex], i = threadIdx.x % 32; i < degree; i += 32) {
    int next = neighbours[start + i];
    if (levels[next] > depth) atomicMin(parents + next, vertex);
  }
}

extern "C" __global__ void bottom_up(const int* starts, const int* degrees, const int* neighbours, const int* levels,
                                     int* parents, unsigned* next_frontier, int depth) {
  int vertex = blockIdx.x * blockDim.x + threadIdx.x;
  bool found = false;
  if (levels[vertex] > depth)
    for (int edge = starts[vertex], end = edge + degrees[vertex]; edge < end && !found; ++edge) {
      int other = neighbours[edge];
      found = levels[other] == depth;
      if (found) parents[vertex] = other;
    }
  unsigned bits = __ballot_sync(~0u, found);
  if (threadIdx.x % 32 == 0) next_frontier[vertex / 32] = bits;
}
