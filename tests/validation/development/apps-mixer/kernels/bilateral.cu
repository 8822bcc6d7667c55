// Smooths an RGBA image but keeps its edges: a neighbour's weight falls with its distance and its difference in colour.
extern "C" __global__ void bilateral(const uchar4* __restrict__ in, uchar4* __restrict__ out, int width, int height,
                                     int radius, float space_decay, float colour_decay) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  uchar4 centre = in[y * width + x];
  float red = 0, green = 0, blue = 0, total = 0;
  for (int dy = -radius; dy <= radius; ++dy)
    for (int dx = -radius; dx <= radius; ++dx) {
      uchar4 p = in[min(max(y + dy, 0), height - 1) * width + min(max(x + dx, 0), width - 1)];
      float r = p.x - centre.x, g = p.y - centre.y, b = p.z - centre.z;
      float weight = __expf(-space_decay * (dx * dx + dy * dy) - colour_decay * (r * r + g * g + b * b));
      red += weight * p.x, green += weight * p.y, blue += weight * p.z, total += weight;
    }
  out[y * width + x] = make_uchar4(red / total + 0.5f, green / total + 0.5f, blue / total + 0.5f, centre.w);
}
