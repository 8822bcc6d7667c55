// Merges two sorted runs of keys, as a log-structured store does. Blocks, then threads, find their share by bisection.
constexpr int kThreads = 128, kTile = kThreads * ITEMS;

// How many of the first `rank` merged keys come from a.
__device__ int split(const KEY* a, int a_count, const KEY* b, int b_count, int rank) {
  int low = max(0, rank - b_count), high = min(rank, a_count);
  while (low < high) {
    int middle = (low + high) / 2;
    if (a[middle] <= b[rank - 1 - middle])
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

extern "C" __global__ void __launch_bounds__(kThreads)
    merge_path(const KEY* __restrict__ a, const KEY* __restrict__ b, KEY* __restrict__ out, int a_count, int b_count) {
  __shared__ KEY keys[kTile];
  __shared__ int bounds[2];
  int thread = threadIdx.x, first = blockIdx.x * kTile, count = min(kTile, a_count + b_count - first);
  if (thread < 2) bounds[thread] = split(a, a_count, b, b_count, first + thread * count);
  __syncthreads();
  int a_first = bounds[0], from_a = bounds[1] - a_first, b_first = first - a_first;
  for (int i = thread; i < count; i += kThreads) keys[i] = i < from_a ? a[a_first + i] : b[b_first + i - from_a];
  __syncthreads();
  int rank = min(thread * ITEMS, count), i = split(keys, from_a, keys + from_a, count - from_a, rank);
  int j = from_a + rank - i;
  KEY merged[ITEMS];
#pragma unroll
  for (int k = 0; k < ITEMS; ++k)
    if (rank + k < count) merged[k] = j >= count || (i < from_a && keys[i] <= keys[j]) ? keys[i++] : keys[j++];
  __syncthreads();
#pragma unroll
  for (int k = 0; k < ITEMS; ++k)
    if (rank + k < count) keys[rank + k] = merged[k];
  __syncthreads();
  for (int k = thread; k < count; k += kThreads) out[first + k] = keys[k];
}
