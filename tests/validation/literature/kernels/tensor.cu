// Tensor-core kernels of four warps: a BF16 product with B transposed, and the forward pass of attention.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

constexpr int piece_bytes = 16;  // of one copy, and of one row of an ldmatrix

__device__ unsigned shared_start() {
  extern __shared__ uint4 pieces[];
  return __cvta_generic_to_shared(pieces);
}

// Of a piece in a tile whose rows are PITCH pieces apart.
template <int PITCH, int SWIZZLED>
__device__ unsigned offset_of(unsigned row, unsigned piece) {
  return (row * PITCH + (SWIZZLED ? piece ^ row % 8 : piece)) * piece_bytes;
}

template <int ASYNC>
__device__ void copy_piece(unsigned to, const uint4* from) {
  if (ASYNC) asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from));
  else *(uint4*)__cvta_shared_to_generic(to) = *from;
}

template <int TRANSPOSED = 0>
__device__ void load_four(unsigned* to, unsigned from) {
#define LOAD_FOUR(form) \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0,%1,%2,%3}, [%4];" \
               : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(from))
  if (TRANSPOSED) LOAD_FOUR(".trans");
  else LOAD_FOUR("");
}

__device__ void load_two(unsigned* to, unsigned from) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%2];" : "=r"(to[0]), "=r"(to[1]) : "r"(from));
}

#define MMA(type, sum, a, b) \
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
               : "+f"((sum)[0]), "+f"((sum)[1]), "+f"((sum)[2]), "+f"((sum)[3]) \
               : "r"((a)[0]), "r"((a)[1]), "r"((a)[2]), "r"((a)[3]), "r"((b)[0]), "r"((b)[1]))

// A tile of 128 x 128 x 64, and 64 x 64 a warp. Blocks go down GROUP rows of tiles before they move across.
template <int ASYNC, int PITCH, int SWIZZLED, int WIDE_B, int STAGES, int GROUP>
__global__ void __launch_bounds__(128) bgemm(const uint4* a, const uint4* b, __nv_bfloat162* c, int n) {
  constexpr unsigned tile_bytes = 128 * PITCH * piece_bytes;
  const unsigned lane = threadIdx.x % 32, warp_row = threadIdx.x / 64 * 64, warp_column = threadIdx.x / 32 % 2 * 64;
  const unsigned in_group = blockIdx.x % (GROUP * (n / 128)), row_pieces = n / 8;
  const unsigned row = (blockIdx.x / (GROUP * (n / 128)) * GROUP + in_group % GROUP) * 128, column = in_group / GROUP * 128;
  a += row * row_pieces, b += column * row_pieces;
  auto fetch = [&](int step) {
    for (int matrix = 0; matrix < 2; ++matrix)
      for (unsigned part = 0; part < 8; ++part) {
        const unsigned r = threadIdx.x / 8 + 16 * part, tile = shared_start() + (step % STAGES * 2 + matrix) * tile_bytes;
        copy_piece<ASYNC>(tile + offset_of<PITCH, SWIZZLED>(r, lane % 8), (matrix ? b : a) + r * row_pieces + step * 8 + lane % 8);
      }
    if (ASYNC) asm volatile("cp.async.commit_group;");
  };
  float sums[4][8][4] = {};
  auto multiply = [&](int step) {
    const unsigned a_tile = shared_start() + step % STAGES * 2 * tile_bytes, b_tile = a_tile + tile_bytes;
#pragma unroll
    for (int k = 0; k < 8; k += 2) {
      unsigned from_a[4], from_b[16];
      for (int j = 0; j < 8; j += 1 + WIDE_B) {
        const unsigned r = warp_column + 8 * j + lane % 8 + WIDE_B * (lane / 16 * 8);
        (WIDE_B ? load_four<0> : load_two)(from_b + 2 * j, b_tile + offset_of<PITCH, SWIZZLED>(r, k + lane / 8 % 2));
      }
      for (int i = 0; i < 4; ++i) {
        load_four(from_a, a_tile + offset_of<PITCH, SWIZZLED>(warp_row + 16 * i + lane % 16, k + lane / 16));
        for (int j = 0; j < 8; ++j) MMA("bf16", sums[i][j], from_a, from_b + 2 * j);
      }
    }
  };
  if (STAGES > 1) fetch(0);
#pragma unroll 1
  for (int step = 0; step < n / 64 - (STAGES - 1); ++step) {
    __syncthreads();
    fetch(step + STAGES - 1);
    if (ASYNC) asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 1));
    __syncthreads();
    multiply(step);
  }
  if (STAGES > 1) {
    asm volatile("cp.async.wait_all;");
    __syncthreads();
    multiply(n / 64 - 1);
  }
  c += ((row + warp_row + lane / 4) * n + column + warp_column) / 2 + lane % 4;
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 8; ++j)
      for (int half = 0; half < 2; ++half)
        c[(16 * i + 8 * half) * (n / 2) + 4 * j] = __floats2bfloat162_rn(sums[i][j][2 * half], sums[i][j][2 * half + 1]);
}
#define BGEMM(...) template __global__ void bgemm<__VA_ARGS__>(const uint4*, const uint4*, __nv_bfloat162*, int);
BGEMM(0, 8, 0, 0, 1, 1)
BGEMM(1, 8, 0, 0, 1, 1)
BGEMM(1, 9, 0, 0, 1, 1)
BGEMM(1, 8, 1, 0, 1, 1)
BGEMM(1, 8, 1, 1, 1, 1)
BGEMM(1, 8, 1, 1, 2, 1)
BGEMM(1, 8, 1, 1, 2, 8)

__device__ unsigned packed(float low, float high) {
  const __half2 pair = __floats2half2_rn(low, high);
  return *(const unsigned*)&pair;
}

// A block has 64 queries of one head of size 128, and takes 64 keys a step. Arrays are batch x n x heads x 128.
// EAGER starts each copy one product ahead.
template <int SWIZZLED, int EAGER>
__global__ void __launch_bounds__(128) attend(const uint4* q, const uint4* k, const uint4* v, uint4* out, int n) {
  constexpr unsigned tile_bytes = 64 * 16 * piece_bytes;
  const unsigned lane = threadIdx.x % 32, warp_row = threadIdx.x / 32 * 16, row_pieces = gridDim.y * 16;
  const unsigned q_tile = shared_start(), k_tile = q_tile + tile_bytes, v_tile = k_tile + tile_bytes;
  const unsigned first = (blockIdx.z * n + warp_row + lane / 8) * row_pieces + blockIdx.y * 16 + lane % 8;
  const auto at = offset_of<16, SWIZZLED>;
  auto each_piece = [&](int step, auto move) {
    for (int r = 0; r < 16; r += 4)
      for (int p = 0; p < 16; p += 8) move(at(warp_row + r + lane / 8, p + lane % 8), first + (step * 64 + r) * row_pieces + p);
  };
  auto fetch = [&](unsigned tile, const uint4* from, int step) {
    each_piece(step, [&](unsigned offset, unsigned index) { copy_piece<1>(tile + offset, from + index); });
    asm volatile("cp.async.commit_group;");
  };
  auto wait = [] {
    asm volatile("cp.async.wait_group 0;");
    __syncthreads();
  };
  unsigned from_q[8][4];
  float sums[16][4] = {}, most[2] = {-INFINITY, -INFINITY}, total[2] = {};
  fetch(q_tile, q, blockIdx.x);
  if (EAGER) fetch(k_tile, k, 0);
  asm volatile("cp.async.wait_group %0;" ::"n"(EAGER));
  __syncwarp();
  for (int d = 0; d < 8; ++d) load_four(from_q[d], q_tile + at(warp_row + lane % 16, 2 * d + lane / 16));
#pragma unroll 1
  for (int step = 0; step < n / 64; ++step) {
    if (!EAGER) fetch(k_tile, k, step);
    wait();
    if (EAGER) fetch(v_tile, v, step);
    float scores[8][4] = {};
    unsigned loaded[4], weights[4][4];
#pragma unroll
    for (int d = 0; d < 8; ++d)
      for (int j = 0; j < 8; j += 2) {
        load_four(loaded, k_tile + at(8 * j + lane % 8 + lane / 16 * 8, 2 * d + lane / 8 % 2));
        for (int half = 0; half < 2; ++half) MMA("f16", scores[j + half], from_q[d], loaded + 2 * half);
      }
    wait();
    if (EAGER && step + 1 < n / 64) fetch(k_tile, k, step + 1);
#pragma unroll
    for (int r = 0; r < 2; ++r) {
      float next = most[r];
      for (int j = 0; j < 16; ++j) next = fmaxf(next, scores[j / 2][2 * r + j % 2] = __fmul_rn(scores[j / 2][2 * r + j % 2], 0.0884f));
      for (int apart = 1; apart < 4; apart *= 2) next = fmaxf(next, __shfl_xor_sync(~0u, next, apart));
      const auto exponential = [&](float x) {
        asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x = (x - next) * 1.4427f));
        return x;
      };
      const float shrink = exponential(most[r]);
      most[r] = next, total[r] *= shrink;
      for (int j = 0; j < 32; ++j) sums[j / 2][2 * r + j % 2] *= shrink;
      for (int j = 0; j < 8; ++j) {
        const float low = exponential(scores[j][2 * r]), high = exponential(scores[j][2 * r + 1]);
        total[r] += low, total[r] += high;
        weights[j / 2][j % 2 * 2 + r] = packed(low, high);
      }
    }
    if (!EAGER) fetch(v_tile, v, step), wait();
#pragma unroll
    for (int j = 0; j < 4; ++j)
      for (int d = 0; d < 16; d += 2) {
        load_four<1>(loaded, v_tile + at(16 * j + lane % 16, d + lane / 16));
        for (int half = 0; half < 2; ++half) MMA("f16", sums[d + half], weights[j], loaded + 2 * half);
      }
  }
#pragma unroll
  for (int r = 0; r < 2; ++r) {
    for (int apart = 1; apart < 4; apart *= 2) total[r] += __shfl_xor_sync(~0u, total[r], apart);
    const float scale = __fdividef(1, total[r]);
    for (int d = 0; d < 16; ++d)
      ((unsigned*)__cvta_shared_to_generic(q_tile + at(warp_row + 8 * r + lane / 4, d)))[lane % 4] =
          packed(sums[d][2 * r] * scale, sums[d][2 * r + 1] * scale);
  }
  __syncwarp();
  each_piece(blockIdx.x, [&](unsigned offset, unsigned index) { out[index] = *(uint4*)__cvta_shared_to_generic(q_tile + offset); });
}
#define ATTEND(...) template __global__ void attend<__VA_ARGS__>(const uint4*, const uint4*, const uint4*, uint4*, int);
ATTEND(0, 0)
ATTEND(1, 0)
ATTEND(1, 1)
