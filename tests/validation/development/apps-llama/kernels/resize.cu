// Bilinear resizing of a four-channel byte image.
extern "C" __global__ void resize(const uchar4* in, uchar4* out, int from, int to) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float scale = (from - 1.0f) / to, u = x * scale, v = y * scale;
  int left = u, top = v;
  float4 sum = {};
  for (int corner = 0; corner < 4; ++corner) {
    uchar4 p = in[(top + corner / 2) * from + left + corner % 2];
    float w = (corner % 2 ? u - left : 1 - u + left) * (corner / 2 ? v - top : 1 - v + top);
    sum.x += w * p.x, sum.y += w * p.y, sum.z += w * p.z, sum.w += w * p.w;
  }
  out[y * to + x] = make_uchar4(sum.x, sum.y, sum.z, sum.w);
}
