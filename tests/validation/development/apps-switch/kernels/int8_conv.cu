// A quantised 3x3 convolution with ReLU on channels-last images, as an implicit product on the tensor cores.
// A block of 256 threads makes 128 pixels of 64 channels. Filters are [output][tap][input].
__device__ void multiply_add(int (&c)[4], const int (&a)[4], int b0, int b1) {
  asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

__device__ signed char requantise(int sum, float scale) { return min(max(__float2int_rn(sum * scale), 0), 127); }

extern "C" __global__ void __launch_bounds__(256)
    int8_conv(const int4* __restrict__ images, const int4* __restrict__ filters, const float* __restrict__ scales,
              char2* __restrict__ out, int pixels, int side, int channels) {
  __shared__ __align__(16) int patch[128][20], weights[64][20];
  int warp = threadIdx.x / 32, group = threadIdx.x % 32 / 4, quarter = threadIdx.x % 4, line = threadIdx.x / 4;
  int first = blockIdx.x * 128, chunks = channels / 16, top = warp / 2 * 32, left = warp % 2 * 32;
  int sums[2][4][4] = {};
  for (int tap = 0; tap < 9; ++tap) {
    int dy = tap / 3 - 1, dx = tap % 3 - 1;
    for (int chunk = quarter; chunk < chunks; chunk += 4) {
#pragma unroll
      for (int i = 0; i < 2; ++i) {
        int pixel = first + line + 64 * i;
        unsigned x = pixel % side + dx, y = pixel / side % side + dy;
        bool inside = pixel < pixels && x < side && y < side;
        *reinterpret_cast<int4*>(&patch[line + 64 * i][4 * quarter]) =
            inside ? images[(pixel + dy * side + dx) * chunks + chunk] : int4{};
      }
      *reinterpret_cast<int4*>(&weights[line][4 * quarter]) =
          filters[((blockIdx.y * 64 + line) * 9 + tap) * chunks + chunk];
      __syncthreads();
#pragma unroll
      for (int step = 0; step < 2; ++step) {
        int k = 8 * step + quarter;
#pragma unroll
        for (int m = 0; m < 2; ++m) {
          int r = top + 16 * m + group, a[4] = {patch[r][k], patch[r + 8][k], patch[r][k + 4], patch[r + 8][k + 4]};
#pragma unroll
          for (int n = 0; n < 4; ++n)
            multiply_add(sums[m][n], a, weights[left + 8 * n + group][k], weights[left + 8 * n + group][k + 4]);
        }
      }
      __syncthreads();
    }
  }
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    int pixel = first + top + 8 * i + group;
    if (pixel >= pixels) continue;
#pragma unroll
    for (int n = 0; n < 4; ++n) {
      int channel = blockIdx.y * 64 + left + 8 * n + 2 * quarter;
      const int* pair = &sums[i / 2][n][i % 2 * 2];
      out[(pixel * channels + channel) / 2] =
          make_char2(requantise(pair[0], scales[channel]), requantise(pair[1], scales[channel + 1]));
    }
  }
}
