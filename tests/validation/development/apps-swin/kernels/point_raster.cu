// Draws a point cloud as squares of SIZE pixels. A pixel holds depth above colour, so the minimum is the nearest point.
extern "C" __global__ void point_raster(const float3* __restrict__ points, const unsigned* __restrict__ colours,
                                        unsigned long long* frame, int count, int width, int height, float focal,
                                        float yaw, float distance) {
  float sine, cosine;
  sincosf(yaw, &sine, &cosine);
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    float3 point = points[i];
    float across = cosine * point.x + sine * point.z, depth = cosine * point.z - sine * point.x + distance;
    if (depth < 0.1f) continue;
    int x = __float2int_rd(focal * across / depth + 0.5f * width);
    int y = __float2int_rd(focal * point.y / depth + 0.5f * height);
    if (x < 0 || y < 0 || x > width - SIZE || y > height - SIZE) continue;
    unsigned long long fragment = (unsigned long long)__float_as_uint(depth) << 32 | colours[i];
#pragma unroll
    for (int j = 0; j < SIZE * SIZE; ++j) atomicMin(&frame[(y + j / SIZE) * width + x + j % SIZE], fragment);
  }
}
