// Attention over a whole prompt with an online softmax. Four warps take 64 queries through the keys, 64 at a time.
#include <cuda_fp16.h>

constexpr int TILE = 64, PITCH = HEAD + 8;

__device__ void multiply_add(float (&c)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

__device__ uint4 load_matrices(const __half* row) {
  uint4 m;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(m.x), "=r"(m.y), "=r"(m.z), "=r"(m.w)
               : "r"(unsigned(__cvta_generic_to_shared(row)))
               : "memory");
  return m;
}

__device__ uint4 load_transposed(const __half* row) {
  uint4 m;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(m.x), "=r"(m.y), "=r"(m.z), "=r"(m.w)
               : "r"(unsigned(__cvta_generic_to_shared(row)))
               : "memory");
  return m;
}

__device__ unsigned pack(float low, float high) {
  __half2 pair = __floats2half2_rn(low, high);
  return reinterpret_cast<unsigned&>(pair);
}

extern "C" __global__ void __launch_bounds__(128)
    flash_attention(const __half* __restrict__ queries, const __half* __restrict__ keys,
                    const __half* __restrict__ values, __half* __restrict__ out, int length) {
  __shared__ __align__(16) __half key_tile[TILE][PITCH], value_tile[TILE][PITCH];
  int lane = threadIdx.x % 32, row = blockIdx.x * TILE + threadIdx.x / 32 * 16 + lane / 4, column = lane % 4 * 2;
  size_t head = size_t(blockIdx.y) * length * HEAD;
  unsigned q[HEAD / 16][4];
#pragma unroll
  for (int k = 0; k < HEAD / 16; ++k)
#pragma unroll
    for (int i = 0; i < 4; ++i)
      q[k][i] =
          *reinterpret_cast<const unsigned*>(queries + head + (row + i % 2 * 8) * HEAD + k * 16 + i / 2 * 8 + column);

  float result[HEAD / 8][4] = {}, peak[2] = {-INFINITY, -INFINITY}, total[2] = {};
  float scale = 1.442695f * rsqrtf(HEAD);
  int end = CAUSAL ? (blockIdx.x + 1) * TILE : length;
  for (int start = 0; start < end; start += TILE) {
#pragma unroll
    for (int i = 0; i < HEAD / 16; ++i) {
      int at = (i * 128 + threadIdx.x) * 8;
      size_t from = head + start * HEAD + at;
      *reinterpret_cast<uint4*>(&key_tile[at / HEAD][at % HEAD]) = *reinterpret_cast<const uint4*>(keys + from);
      *reinterpret_cast<uint4*>(&value_tile[at / HEAD][at % HEAD]) = *reinterpret_cast<const uint4*>(values + from);
    }
    __syncthreads();
    float score[TILE / 8][4] = {};
#pragma unroll
    for (int j = 0; j < TILE / 8; ++j) {
#pragma unroll
      for (int k = 0; k < HEAD / 32; ++k) {
        uint4 b = load_matrices(&key_tile[j * 8 + lane % 8][k * 32 + lane / 8 * 8]);
        multiply_add(score[j], q[2 * k], b.x, b.y);
        multiply_add(score[j], q[2 * k + 1], b.z, b.w);
      }
#pragma unroll
      for (int i = 0; i < 4; ++i)
        score[j][i] = CAUSAL && start + j * 8 + column + i % 2 > row + i / 2 * 8 ? -INFINITY : score[j][i] * scale;
    }
#pragma unroll
    for (int r = 0; r < 2; ++r) {
      float top = peak[r];
#pragma unroll
      for (int j = 0; j < TILE / 8; ++j) top = fmaxf(top, fmaxf(score[j][2 * r], score[j][2 * r + 1]));
      top = fmaxf(top, __shfl_xor_sync(~0u, top, 1));
      top = fmaxf(top, __shfl_xor_sync(~0u, top, 2));
      float decay = exp2f(peak[r] - top);
      peak[r] = top;
      total[r] *= decay;
#pragma unroll
      for (int i = 2 * r; i < 2 * r + 2; ++i) {
#pragma unroll
        for (int j = 0; j < TILE / 8; ++j) total[r] += score[j][i] = exp2f(score[j][i] - top);
#pragma unroll
        for (int d = 0; d < HEAD / 8; ++d) result[d][i] *= decay;
      }
    }
#pragma unroll
    for (int k = 0; k < TILE / 16; ++k) {
      const float *left = score[2 * k], *right = score[2 * k + 1];
      unsigned p[4] = {pack(left[0], left[1]), pack(left[2], left[3]), pack(right[0], right[1]),
                       pack(right[2], right[3])};
#pragma unroll
      for (int d = 0; d < HEAD / 16; ++d) {
        uint4 b = load_transposed(&value_tile[k * 16 + lane % 16][d * 16 + lane / 16 * 8]);
        multiply_add(result[2 * d], p, b.x, b.y);
        multiply_add(result[2 * d + 1], p, b.z, b.w);
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int r = 0; r < 2; ++r) {
    total[r] += __shfl_xor_sync(~0u, total[r], 1);
    total[r] += __shfl_xor_sync(~0u, total[r], 2);
    float inverse = 1 / total[r];
#pragma unroll
    for (int d = 0; d < HEAD / 8; ++d)
      *reinterpret_cast<unsigned*>(out + head + (row + 8 * r) * HEAD + d * 8 + column) =
          pack(result[d][2 * r] * inverse, result[d][2 * r + 1] * inverse);
  }
}
