// Sorts segments of 256 x ITEMS keys, with their places, eight bits at a time. Warps rank their keys by matching.
extern "C" __global__ void __launch_bounds__(256)
    radix_sort(const unsigned* keys, unsigned* sorted, int* order, int bits) {
  __shared__ unsigned staged_keys[256 * ITEMS];
  __shared__ unsigned short staged_places[256 * ITEMS];
  __shared__ int counts[8][256], warp_totals[8];
  int warp = threadIdx.x / 32, lane = threadIdx.x % 32, first = warp * 32 * ITEMS + lane,
      segment = blockIdx.x * 256 * ITEMS;
  unsigned key[ITEMS];
  int place[ITEMS], rank[ITEMS];
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) {
    place[i] = first + 32 * i;
    key[i] = keys[segment + place[i]];
  }
  for (int shift = 0; shift < bits; shift += 8) {
    for (int w = 0; w < 8; ++w) counts[w][threadIdx.x] = 0;
    __syncthreads();
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) {
      unsigned digit = key[i] >> shift & 255, peers = __match_any_sync(~0u, digit);
      int before = counts[warp][digit], ahead = __popc(peers & ((1u << lane) - 1));
      __syncwarp();
      if (ahead == 0) counts[warp][digit] = before + __popc(peers);
      __syncwarp();
      rank[i] = before + ahead;
    }
    __syncthreads();
    int total = 0;
    for (int w = 0; w < 8; ++w) total += counts[w][threadIdx.x];
    int start = total;
    for (int distance = 1; distance < 32; distance *= 2) {
      int other = __shfl_up_sync(~0u, start, distance);
      if (lane >= distance) start += other;
    }
    if (lane == 31) warp_totals[warp] = start;
    __syncthreads();
    start -= total;
    for (int w = 0; w < warp; ++w) start += warp_totals[w];
    for (int w = 0; w < 8; ++w) {
      int count = counts[w][threadIdx.x];
      counts[w][threadIdx.x] = start;
      start += count;
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) {
      int to = counts[warp][key[i] >> shift & 255] + rank[i];
      staged_keys[to] = key[i];
      staged_places[to] = place[i];
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) {
      key[i] = staged_keys[first + 32 * i];
      place[i] = staged_places[first + 32 * i];
    }
  }
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) {
    sorted[segment + first + 32 * i] = key[i];
    order[segment + first + 32 * i] = place[i];
  }
}
