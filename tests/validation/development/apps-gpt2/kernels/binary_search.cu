// The lower bound of each query in a sorted table.
extern "C" __global__ void binary_search(const int* table, const int* queries, int* places, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, query = queries[i], low = 0, high = n;
  while (low < high) {
    int middle = (low + high) / 2;
    if (table[middle] < query) low = middle + 1;
    else high = middle;
  }
  places[i] = low;
}
