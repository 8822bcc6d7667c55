// An eighth-order acoustic wave step that marches along z, with a queue in registers and a plane in shared memory.
extern "C" __global__ void seismic(const float* __restrict__ now, float* __restrict__ before, const float* __restrict__ speed, int n) {
  __shared__ float plane[24][40];
  const float weights[5] = {-8.54f, 1.6f, -0.2f, 0.0254f, -0.0018f};
  int tx = threadIdx.x + 4, ty = threadIdx.y + 4, side = n + 8, area = side * side;
  int i = (blockIdx.y * 16 + ty) * side + blockIdx.x * 32 + tx;
  float queue[9];
  for (int z = 0; z < 8; ++z) queue[z + 1] = now[i + z * area];
  i += 4 * area;
  for (int z = 0; z < n; ++z, i += area) {
    for (int q = 0; q < 8; ++q) queue[q] = queue[q + 1];
    queue[8] = now[i + 4 * area];
    __syncthreads();
    plane[ty][tx] = queue[4];
    if (ty < 8) plane[ty - 4][tx] = now[i - 4 * side], plane[ty + 16][tx] = now[i + 16 * side];
    if (tx < 8) plane[ty][tx - 4] = now[i - 4], plane[ty][tx + 32] = now[i + 32];
    __syncthreads();
    float sum = weights[0] * queue[4];
    for (int r = 1; r <= 4; ++r)
      sum += weights[r] * (queue[4 - r] + queue[4 + r] + plane[ty - r][tx] + plane[ty + r][tx] + plane[ty][tx - r] + plane[ty][tx + r]);
    before[i] = 2 * queue[4] - before[i] + 0.01f * speed[i] * sum;
  }
}
