// One pivot of all-pairs shortest paths.
extern "C" __global__ void floyd_warshall(int* distance, int n, int pivot) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  distance[y * n + x] = min(distance[y * n + x], distance[y * n + pivot] + distance[pivot * n + x]);
}
