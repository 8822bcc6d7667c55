// Farthest point sampling, as in PointNet++: a block per cloud keeps picking the point farthest from those it has.
extern "C" __global__ void __launch_bounds__(THREADS)
    farthest_point(const float* __restrict__ clouds, float* __restrict__ scratch, int* __restrict__ picks, int points,
                   int samples) {
  __shared__ float gaps[THREADS];
  __shared__ int owners[THREADS];
  const float* cloud = clouds + size_t(blockIdx.x) * points * 3;
  float* nearest = scratch + size_t(blockIdx.x) * points;
  int thread = threadIdx.x, pick = 0;
  for (int i = thread; i < points; i += THREADS) nearest[i] = 1e30f;
  for (int sample = 0; sample < samples; ++sample) {
    if (thread == 0) picks[blockIdx.x * samples + sample] = pick;
    float x = cloud[3 * pick], y = cloud[3 * pick + 1], z = cloud[3 * pick + 2], widest = -1;
    int owner = 0;
    for (int i = thread; i < points; i += THREADS) {
      float dx = cloud[3 * i] - x, dy = cloud[3 * i + 1] - y, dz = cloud[3 * i + 2] - z;
      float gap = nearest[i] = fminf(nearest[i], dx * dx + dy * dy + dz * dz);
      if (gap > widest) widest = gap, owner = i;
    }
    gaps[thread] = widest, owners[thread] = owner;
    __syncthreads();
#pragma unroll
    for (int half = THREADS / 2; half; half /= 2) {
      if (thread < half && gaps[thread + half] > gaps[thread])
        gaps[thread] = gaps[thread + half], owners[thread] = owners[thread + half];
      __syncthreads();
    }
    pick = owners[0];
    __syncthreads();
  }
}
