// Casts a ray per pixel against every sphere, and shades the nearest hit.
extern "C" __global__ void ray_spheres(const float4* spheres, uchar4* image, int n, int count) {
  int px = blockIdx.x * blockDim.x + threadIdx.x, py = blockIdx.y * blockDim.y + threadIdx.y;
  float dx = 2.0f * px / n, dy = 2.0f * py / n, dz = rsqrtf(dx * dx + dy * dy + 1), nearest = 1e9f, light = 0;
  dx *= dz, dy *= dz;
  for (int i = 0; i < count; ++i) {
    float4 s = spheres[i];
    float along = s.x * dx + s.y * dy + s.z * dz, radius = 0.15f * s.w;
    float inside = radius * radius - (s.x * s.x + s.y * s.y + s.z * s.z - along * along);
    if (inside > 0 && along - sqrtf(inside) < nearest) nearest = along - sqrtf(inside), light = sqrtf(inside) / radius;
  }
  unsigned char level = 255 * powf(light, 0.45f);
  image[py * n + px] = {level, level, level, 255};
}
