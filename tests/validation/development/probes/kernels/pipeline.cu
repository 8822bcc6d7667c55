// A persistent product in tiles of 128 x 128 x 64. One warp copies tiles by TMA, and two warp groups multiply them.
// With CLUSTER=2, two blocks share their tile of B: each copies half of it to both.
struct __align__(64) TensorMap { char bytes[128]; };
constexpr unsigned tile_bytes = 128 * 64 * 2;

__device__ void await(unsigned barrier, unsigned phase) {
  asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra again; }" ::"r"(barrier), "r"(phase) : "memory");
}

__device__ void copy_tile(unsigned to, const TensorMap& map, int k, int row, unsigned barrier) {
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
               ::"r"(to), "l"(&map), "r"(k), "r"(row), "r"(barrier) : "memory");
}

__device__ void copy_tile_to_both(unsigned to, const TensorMap& map, int k, int row, unsigned barrier) {
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;"
               ::"r"(to), "l"(&map), "r"(k), "r"(row), "r"(barrier), "h"((unsigned short)3) : "memory");
}

__device__ void release(unsigned barrier, unsigned rank) {
  if (CLUSTER == 1) asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
  else asm volatile("{ .reg .b32 a; mapa.shared::cluster.u32 a, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [a]; }" ::"r"(barrier), "r"(rank) : "memory");
}

__device__ void meet() {
  if (CLUSTER == 1) __syncthreads();
  else asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

#define EIGHT(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3]), "+f"(d[i + 4]), "+f"(d[i + 5]), "+f"(d[i + 6]), "+f"(d[i + 7])
__device__ void multiply(float (&d)[64], unsigned a, unsigned b) {
  constexpr unsigned long long swizzled = 1ull << 62 | 64ull << 32 | 1 << 16;
  asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,"
               "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,"
               "%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63}, %64, %65, 1, 1, 1, 0, 0;"
               : EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24), EIGHT(32), EIGHT(40), EIGHT(48), EIGHT(56)
               : "l"(swizzled | (a & 0x3ffff) >> 4), "l"(swizzled | (b & 0x3ffff) >> 4));
}

extern "C" __global__ void __launch_bounds__(288)
#if CLUSTER > 1
__cluster_dims__(CLUSTER, 1, 1)
#endif
pipeline(const __grid_constant__ TensorMap a, const __grid_constant__ TensorMap b, float2* c, int n, int depth) {
  extern __shared__ char room[];
  const unsigned tiles = (unsigned(__cvta_generic_to_shared(room)) + 1023) & ~1023u;
  const unsigned full = tiles + STAGES * 2 * tile_bytes, empty = full + 8 * STAGES, side = n / 128;
  if (threadIdx.x < STAGES) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(full + 8 * threadIdx.x));
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(empty + 8 * threadIdx.x), "r"(2 * CLUSTER));
    asm volatile("fence.mbarrier_init.release.cluster;");
  }
  meet();
  unsigned stage = 0, phase = 0;
  const auto advance = [&] { if (++stage == STAGES) stage = 0, phase ^= 1; };
  if (threadIdx.x == 256) {
    for (unsigned tile = blockIdx.x; tile < side * side; tile += gridDim.x) {
      for (int k = 0; k < depth; k += 64, advance()) {
        const unsigned to = tiles + stage * 2 * tile_bytes, barrier = full + 8 * stage, half = blockIdx.x % CLUSTER;
        await(empty + 8 * stage, phase ^ 1);
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(2 * tile_bytes) : "memory");
        copy_tile(to, a, k, tile % side * 128, barrier);
        if (CLUSTER == 1) copy_tile(to + tile_bytes, b, k, tile / side * 128, barrier);
        else copy_tile_to_both(to + tile_bytes + half * tile_bytes / 2, b, k, tile / side * 128 + half * 64, barrier);
      }
    }
  } else if (threadIdx.x < 256) {
    for (unsigned tile = blockIdx.x; tile < side * side; tile += gridDim.x) {
      float d[64] = {};
      for (int k = 0; k < depth; k += 64, advance()) {
        const unsigned from = tiles + stage * 2 * tile_bytes;
        await(full + 8 * stage, phase);
        asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
        for (int step = 0; step < 128; step += 32) multiply(d, from + threadIdx.x / 128 * tile_bytes / 2 + step, from + tile_bytes + step);
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
        if (threadIdx.x % 128 < CLUSTER) release(empty + 8 * stage, threadIdx.x % 128);
      }
      const size_t row = tile % side * 128 + threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4;
#pragma unroll
      for (int i = 0; i < 32; ++i) c[(row + i % 2 * 8) * (n / 2) + tile / side * 64 + i / 2 * 4 + threadIdx.x % 4] = {d[2 * i], d[2 * i + 1]};
    }
  }
  __syncwarp();
  meet();
}
