// The four largest scores of each row and their places, with a warp per row.
extern "C" __global__ void top_k(const float* scores, int* places, int width) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  float ceiling = 1e30f;
  for (int rank = 0; rank < 4; ++rank) {
    float best = -1e30f;
    int place = 0;
    for (int i = lane; i < width; i += 32) {
      float score = scores[row * width + i];
      if (score > best && score < ceiling) best = score, place = i;
    }
    for (int s = 16; s > 0; s /= 2) {
      float other = __shfl_xor_sync(~0u, best, s);
      int other_place = __shfl_xor_sync(~0u, place, s);
      if (other > best) best = other, place = other_place;
    }
    if (lane == 0) places[4 * row + rank] = place;
    ceiling = best;
  }
}
