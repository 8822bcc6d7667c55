// The backward pass of a radiance field's multiresolution hash encoding. At each level, a point adds its gradient to
// the two features at each corner of its cell. Levels that fit in the table are not hashed.
extern "C" __global__ void hash_grid(const float* __restrict__ points, const float2* __restrict__ gradients,
                                     float* __restrict__ tables, int count, unsigned entries, float growth) {
  int point = blockIdx.x * blockDim.x + threadIdx.x, level = blockIdx.y;
  if (point >= count) return;
  float scale = 16 * exp2f(level * log2f(growth)) - 1, fraction[3];
  unsigned side = unsigned(ceilf(scale)) + 2, cell[3];
  bool dense = 1ull * side * side * side <= entries;
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    float position = points[3 * point + axis] * scale + 0.5f;
    cell[axis] = position;
    fraction[axis] = position - cell[axis];
  }
  float2 gradient = gradients[level * count + point];
  float* table = tables + size_t(level) * entries * 2;
#pragma unroll
  for (int corner = 0; corner < 8; ++corner) {
    unsigned x = cell[0] + corner % 2, y = cell[1] + corner / 2 % 2, z = cell[2] + corner / 4;
    unsigned entry = (dense ? x + side * (y + side * z) : x ^ y * 2654435761u ^ z * 805459861u) & (entries - 1);
    float weight = 1;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) weight *= corner >> axis & 1 ? fraction[axis] : 1 - fraction[axis];
    atomicAdd(table + 2 * entry, weight * gradient.x);
    atomicAdd(table + 2 * entry + 1, weight * gradient.y);
  }
}
