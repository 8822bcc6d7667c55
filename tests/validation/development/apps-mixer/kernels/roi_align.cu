// Pools each box of a detector's feature map to side by side values, with more samples for a larger box.
// A box is its position and its size, each from 0 to 1.
extern "C" __global__ void roi_align(const float* __restrict__ maps, const float4* __restrict__ boxes,
                                     float* __restrict__ out, int channels, int height, int width, int side,
                                     float largest_box, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  int column = i % side, row = i / side % side, channel = i / (side * side) % channels;
  float4 box = boxes[i / (side * side * channels)];
  float box_width = fmaxf(box.z * largest_box, 1), box_height = fmaxf(box.w * largest_box, 1);
  float left = box.x * (width - 1 - box_width), top = box.y * (height - 1 - box_height);
  float bin_width = box_width / side, bin_height = box_height / side, sum = 0;
  int across = ceilf(bin_width), down = ceilf(bin_height);
  for (int sy = 0; sy < down; ++sy)
    for (int sx = 0; sx < across; ++sx) {
      float x = left + (column + (sx + 0.5f) / across) * bin_width, y = top + (row + (sy + 0.5f) / down) * bin_height;
      int x0 = min(int(x), width - 2), y0 = min(int(y), height - 2);
      const float* p = maps + (channel * height + y0) * width + x0;
      float fx = x - x0, fy = y - y0;
      sum += (1 - fy) * ((1 - fx) * p[0] + fx * p[1]) + fy * ((1 - fx) * p[width] + fx * p[width + 1]);
    }
  out[i] = sum / (across * down);
}
