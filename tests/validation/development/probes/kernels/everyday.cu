// Kinds of kernel on which earlier predictions were weak.

template <int Dimensions, bool Staged>
__device__ void nearest(const float* points, const float* centres, int* labels, int count) {
  __shared__ float staged[Staged ? 4096 : 1];
  if (Staged) {
    for (int i = threadIdx.x; i < count * Dimensions; i += blockDim.x) staged[i] = centres[i];
    __syncthreads();
  }
  const int me = blockIdx.x * blockDim.x + threadIdx.x;
  float best = 1e30f;
  int label = 0;
  for (int centre = 0; centre < count; ++centre) {
    float distance = 0;
    for (int d = 0; d < Dimensions; ++d) {
      const float gap = points[me * Dimensions + d] - (Staged ? staged : centres)[centre * Dimensions + d];
      distance += gap * gap;
    }
    if (distance < best) best = distance, label = centre;
  }
  labels[me] = label;
}
extern "C" __global__ void nearest_3(const float* p, const float* c, int* l, int n) { nearest<3, false>(p, c, l, n); }
extern "C" __global__ void nearest_16(const float* p, const float* c, int* l, int n) { nearest<16, false>(p, c, l, n); }
extern "C" __global__ void nearest_staged(const float* p, const float* c, int* l, int n) { nearest<8, true>(p, c, l, n); }

// Strides of 1 and `dimensions` give points as records; strides of the points' number and 1 give them by feature.
extern "C" __global__ void nearest_any(const float* points, const float* centres, int* labels, int count, int dimensions,
                                       int feature_stride, int point_stride) {
  const int me = blockIdx.x * blockDim.x + threadIdx.x;
  float best = 1e30f;
  int label = 0;
  for (int centre = 0; centre < count; ++centre) {
    float distance = 0;
    for (int d = 0; d < dimensions; ++d) {
      const float gap = points[me * point_stride + d * feature_stride] - centres[centre * dimensions + d];
      distance += gap * gap;
    }
    if (distance < best) best = distance, label = centre;
  }
  labels[me] = label;
}

// Each thread takes `depth` planes in turn.
extern "C" __global__ void seven_points(const float* in, float* out, int n, int depth) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const int first = (blockIdx.z * blockDim.z + threadIdx.z) * depth;
  if (x == 0 || y == 0 || x >= n - 1 || y >= n - 1) return;
  for (int z = max(first, 1); z < min(first + depth, n - 1); ++z) {
    const float* at = in + (z * n + y) * n + x;
    out[at - in] = 0.4f * at[0] + 0.1f * (at[-1] + at[1] + at[-n] + at[n] + at[-n * n] + at[n * n]);
  }
}

extern "C" __global__ void cube_of_points(const float* in, float* out, int n, int) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (min(x, min(y, z)) == 0 || max(x, max(y, z)) >= n - 1) return;
  float sum = 0;
  for (int k = -1; k <= 1; ++k)
    for (int j = -1; j <= 1; ++j)
      for (int i = -1; i <= 1; ++i) sum += in[((z + k) * n + y + j) * n + x + i];
  out[(z * n + y) * n + x] = sum;
}

extern "C" __global__ void scan_by_doubling(const float* in, float* out) {
  __shared__ float sums[1024];
  const int me = threadIdx.x;
  sums[me] = in[blockIdx.x * blockDim.x + me];
  for (int gap = 1; gap < blockDim.x; gap *= 2) {
    __syncthreads();
    const float before = me >= gap ? sums[me - gap] : 0;
    __syncthreads();
    sums[me] += before;
  }
  out[blockIdx.x * blockDim.x + me] = sums[me];
}

extern "C" __global__ void scan_by_tree(const float* in, float* out) {
  __shared__ float sums[2048];
  const int me = threadIdx.x, n = 2 * blockDim.x;
  for (int i = me; i < n; i += blockDim.x) sums[i] = in[blockIdx.x * n + i];
  int gap = 1;
  for (int pairs = n / 2; pairs > 0; pairs /= 2, gap *= 2) {
    __syncthreads();
    if (me < pairs) sums[gap * (2 * me + 2) - 1] += sums[gap * (2 * me + 1) - 1];
  }
  if (me == 0) sums[n - 1] = 0;
  for (int pairs = 1; pairs < n; pairs *= 2) {
    gap /= 2;
    __syncthreads();
    if (me < pairs) {
      const float left = sums[gap * (2 * me + 1) - 1];
      sums[gap * (2 * me + 1) - 1] = sums[gap * (2 * me + 2) - 1];
      sums[gap * (2 * me + 2) - 1] += left;
    }
  }
  __syncthreads();
  for (int i = me; i < n; i += blockDim.x) out[blockIdx.x * n + i] = sums[i];
}
