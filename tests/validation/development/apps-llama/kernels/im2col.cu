// Unfolds 3 x 3 patches into columns, with a thread per input pixel.
extern "C" __global__ void im2col(const float* in, float* out, int side) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, x = i % side, y = i / side % side, plane = i / side / side;
  for (int tap = 0; tap < 9; ++tap) {
    int u = x + tap % 3 - 1, v = y + tap / 3 - 1;
    bool inside = u >= 0 && v >= 0 && u < side && v < side;
    out[((plane * 9 + tap) * side + y) * side + x] = inside ? in[(plane * side + v) * side + u] : 0;
  }
}
