// The first half of a detector's non-maximum suppression: for each box, a bit mask of the later ones that it overlaps.
// A box is its corner, width and height, and the boxes are in order of their scores.
extern "C" __global__ void box_suppression(const float4* boxes, unsigned long long* masks, int count, float threshold) {
  if (blockIdx.y > blockIdx.x) return;
  __shared__ float4 others[64];
  boxes += blockIdx.z * count;
  int index = blockIdx.y * 64 + threadIdx.x, columns = min(64, count - int(blockIdx.x) * 64);
  if (threadIdx.x < columns) others[threadIdx.x] = boxes[blockIdx.x * 64 + threadIdx.x];
  __syncthreads();
  if (index >= count) return;
  float4 a = boxes[index];
  unsigned long long mask = 0;
  for (int i = blockIdx.x == blockIdx.y ? threadIdx.x + 1 : 0; i < columns; ++i) {
    float4 b = others[i];
    float width = fmaxf(fminf(a.x + a.z, b.x + b.z) - fmaxf(a.x, b.x), 0);
    float height = fmaxf(fminf(a.y + a.w, b.y + b.w) - fmaxf(a.y, b.y), 0);
    float shared = width * height;
    if (shared / (a.z * a.w + b.z * b.w - shared) > threshold) mask |= 1ull << i;
  }
  masks[(size_t(blockIdx.z) * count + index) * gridDim.x + blockIdx.x] = mask;
}
