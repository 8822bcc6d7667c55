// The Hough transform for lines: each edge point votes for one distance at every angle.
// There are 3 * side distances, for an image of side by side pixels.
__device__ int distance_of(ushort2 point, float sine, float cosine, int side) {
  return __float2int_rn(point.x * cosine + point.y * sine) + side;
}

extern "C" __global__ void per_point(const ushort2* points, unsigned* votes, int count, int side, int angles) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  ushort2 point = points[i];
  for (int angle = 0; angle < angles; ++angle) {
    float sine, cosine;
    __sincosf(angle * (3.14159265f / angles), &sine, &cosine);
    atomicAdd(votes + angle * 3 * side + distance_of(point, sine, cosine, side), 1);
  }
}

extern "C" __global__ void per_angle(const ushort2* points, unsigned* votes, int count, int side) {
  extern __shared__ unsigned row[];
  for (int i = threadIdx.x; i < 3 * side; i += blockDim.x) row[i] = 0;
  __syncthreads();
  float sine, cosine;
  sincospif(float(blockIdx.x) / gridDim.x, &sine, &cosine);
  for (int i = threadIdx.x; i < count; i += blockDim.x) atomicAdd(row + distance_of(points[i], sine, cosine, side), 1);
  __syncthreads();
  for (int i = threadIdx.x; i < 3 * side; i += blockDim.x) votes[blockIdx.x * 3 * side + i] = row[i];
}
