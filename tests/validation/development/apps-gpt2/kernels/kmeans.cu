// Assigns each point to its nearest centre.
extern "C" __global__ void kmeans(const float* points, const float* centres, int* nearest, int n, int k) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, choice = 0;
  float point[DIMS], least = 1e30f;
  for (int d = 0; d < DIMS; ++d) point[d] = points[d * n + i];
  for (int c = 0; c < k; ++c) {
    float distance = 0;
    for (int d = 0; d < DIMS; ++d) distance += (point[d] - centres[c * DIMS + d]) * (point[d] - centres[c * DIMS + d]);
    if (distance < least) least = distance, choice = c;
  }
  nearest[i] = choice;
}
