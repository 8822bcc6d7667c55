// SQL's LIKE '%pattern%' over a column of strings. LANES threads share a string: one for short ones, a warp for long.
extern "C" __global__ void like_filter(const int* __restrict__ offsets, const unsigned char* __restrict__ text,
                                       const unsigned char* __restrict__ pattern, bool* __restrict__ matches, int rows,
                                       int length) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x, row = thread / LANES, lane = thread % LANES;
  if (row >= rows) return;
  bool found = false;
  for (int start = offsets[row] + lane, last = offsets[row + 1] - length; start <= last && !found; start += LANES) {
    int same = 0;
    while (same < length && text[start + same] == pattern[same]) ++same;
    found = same == length;
  }
  if (LANES == 32) found = __any_sync(~0u, found);
  if (lane == 0) matches[row] = found;
}
