// Matrix instructions and asynchronous copies, as cases like those of instructions.cu. The factors are small whole
// numbers, so that every order of summing gives the same result.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cuda_pipeline.h>

#include "seeded.hpp"

#define CASE(...) out[__LINE__ * gridDim.x * blockDim.x + THREAD] = (__VA_ARGS__);

__device__ __noinline__ float small(u32 which) { return float(int(noise(which) % 9) - 4); }
template <class T>
__device__ u32 word(T value) { return reinterpret_cast<u32&>(value); }
__device__ u32 f32(u32 which) { return word(small(which)); }
__device__ u32 f16(u32 which) { return word(__floats2half2_rn(small(which), small(which + 16))); }
__device__ u32 bf16(u32 which) { return f32(which) >> 16 | f32(which + 16); }
__device__ u32 e4m3(u32 which) { return u32(noise(which)) & 0x8c8c8c8c | 0x30303030; }
__device__ u32 e5m2(u32 which) { return u32(noise(which)) & 0x87878787 | 0x38383838; }
__device__ u32 bits(u32 which) { return noise(which); }
__device__ u64 mixed(const u32 (&d)[4]) { return ((d[0] * 1000003ULL + d[1]) * 1000003 + d[2]) * 1000003 + d[3]; }
__device__ u32 shared_address(const void* place) { return __cvta_generic_to_shared(place); }

#define A1 "{%4}"
#define A2 "{%4, %5}"
#define A4 "{%4, %5, %6, %7}"
#define B1 "{%8}"
#define B2 "{%8, %9}"
#define D2 "{%0, %1}"
#define D4 "{%0, %1, %2, %3}"
#define MMA(name, D, A, B, sum, left, right)                                                              \
  [] {                                                                                                    \
    u32 d[4] = {sum(0), sum(1), sum(2), sum(3)};                                                          \
    asm("mma.sync.aligned." name " " D ", " A ", " B ", " D ";"                                           \
        : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])                                                  \
        : "r"(left(4)), "r"(left(5)), "r"(left(6)), "r"(left(7)), "r"(right(8)), "r"(right(9)));          \
    return mixed(d);                                                                                      \
  }()
#define DMMA(shape, D, A, B)                                                                              \
  [] {                                                                                                    \
    double d[4] = {small(0), small(1), small(2), small(3)};                                               \
    asm("mma.sync.aligned." shape ".row.col.f64.f64.f64.f64 " D ", " A ", " B ", " D ";"                  \
        : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])                                                  \
        : "d"(1.0 * small(4)), "d"(1.0 * small(5)), "d"(1.0 * small(6)), "d"(1.0 * small(7)),             \
          "d"(1.0 * small(8)), "d"(1.0 * small(9)));                                                      \
    return mixed({u32(int(d[0])), u32(int(d[1])), u32(int(d[2])), u32(int(d[3]))});                       \
  }()
#define WORDS(text, input)                                                                                \
  [&] {                                                                                                   \
    u32 d[4] = {bits(0), bits(1), bits(2), bits(3)};                                                      \
    __syncthreads();                                                                                      \
    asm volatile(text ";" : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]) : "r"(input) : "memory");      \
    __syncthreads();                                                                                      \
    return mixed(d) + reinterpret_cast<u64*>(rows + threadIdx.x)[0] + 3 * reinterpret_cast<u64*>(rows + threadIdx.x)[1]; \
  }()

KERNEL matrices(u64* out) {
  __shared__ uint4 rows[128];
  rows[threadIdx.x] = {bits(10), bits(11), bits(12), bits(13)};
  const u32 row = shared_address(rows + (threadIdx.x ^ 5));
  CASE(MMA("m16n8k8.row.col.f32.f16.f16.f32", D4, A2, B1, f32, f16, f16))
  CASE(MMA("m16n8k8.row.col.f16.f16.f16.f16", D2, A2, B1, f16, f16, f16))
  CASE(MMA("m8n8k16.row.col.s32.s8.u8.s32", D2, A1, B1, bits, bits, bits))
  CASE(MMA("m8n8k32.row.col.s32.u4.s4.s32", D2, A1, B1, bits, bits, bits))
  CASE(MMA("m8n8k128.row.col.s32.b1.b1.s32.xor.popc", D2, A1, B1, bits, bits, bits))
  CASE(WORDS("ldmatrix.sync.aligned.m8n8.x4.shared.b16 " D4 ", [%4]", row))
  CASE(WORDS("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 " D2 ", [%4]", row))
  CASE(WORDS("movmatrix.sync.aligned.m8n8.trans.b16 %0, %4", bits(5)))
#if __CUDA_ARCH__ >= 800
  CASE(MMA("m16n8k16.row.col.f32.f16.f16.f32", D4, A4, B2, f32, f16, f16))
  CASE(MMA("m16n8k16.row.col.f16.f16.f16.f16", D2, A4, B2, f16, f16, f16))
  CASE(MMA("m16n8k16.row.col.f32.bf16.bf16.f32", D4, A4, B2, f32, bf16, bf16))
  CASE(MMA("m16n8k8.row.col.f32.tf32.tf32.f32", D4, A4, B2, f32, f32, f32))
  CASE(MMA("m16n8k4.row.col.f32.tf32.tf32.f32", D4, A2, B1, f32, f32, f32))
  CASE(MMA("m16n8k32.row.col.satfinite.s32.s8.s8.s32", D4, A4, B2, bits, bits, bits))
  CASE(MMA("m16n8k16.row.col.s32.u8.s8.s32", D4, A2, B1, bits, bits, bits))
  CASE(MMA("m16n8k256.row.col.s32.b1.b1.s32.and.popc", D4, A4, B2, bits, bits, bits))
  CASE(DMMA("m8n8k4", D2, A1, B1))
#endif
#if __CUDA_ARCH__ >= 900
  CASE(MMA("m16n8k32.row.col.f32.e4m3.e5m2.f32", D4, A4, B2, f32, e4m3, e5m2))
  CASE(DMMA("m16n8k8", D4, A4, B2))
  CASE(WORDS("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%4], " D4, row))
  CASE(WORDS("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%4], {%0}", row))
#endif
}

#if __CUDA_ARCH__ >= 800
__device__ void await(u32 barrier, u32 parity) {
  asm volatile("{.reg .pred p; again: mbarrier.test_wait.parity.shared.b64 p, [%0], %1; @!p bra again;}" ::"r"(barrier), "r"(parity) : "memory");
}

// The first lines of `out`, which hold no case, are the source of the copies.
KERNEL copies(u64* out) {
  __shared__ alignas(16) u64 tile[256], barriers[3];
  const u32 t = threadIdx.x, full = shared_address(barriers), all = full + 8, copied = full + 16;
  u64* source = out + 256 * blockIdx.x;
  source[t] = noise(0), source[t + 128] = noise(1);
  if (t == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1; mbarrier.init.shared.b64 [%1], 128; mbarrier.init.shared.b64 [%2], 128;" ::"r"(full), "r"(all), "r"(copied));
  __syncthreads();
  const auto settled = [&] {
    __pipeline_commit(), __pipeline_wait_prior(0), __syncthreads();
    const u64 sum = tile[2 * t ^ 64] + 3 * tile[2 * t + 1 ^ 64];
    __syncthreads();
    return sum;
  };
  const auto copy = [&](u32 bytes) { asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(tile + 2 * t)), "l"(source + 2 * t), "r"(bytes) : "memory"); };
  CASE(__pipeline_memcpy_async(tile + 2 * t, source + 2 * (t ^ 1), 16), settled())
  CASE(__pipeline_memcpy_async(tile + t, source + t, 8, 3), settled())
  CASE(copy(noise(2) % 17), settled())
  CASE(copy(t % 3 ? 16 : 0), settled())
  const auto by_token = [&](u32 round) {
    tile[t] = noise(round);
    u64 token;
    asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(token) : "r"(all) : "memory");
    asm volatile("{.reg .pred p; again: mbarrier.test_wait.shared.b64 p, [%0], %1; @!p bra again;}" ::"r"(all), "l"(token) : "memory");
    const u64 seen = tile[127 - t];
    __syncthreads();
    return seen;
  };
  CASE(by_token(3) + by_token(4) + by_token(5))
  const auto by_copies = [&](u32 parity) {
    copy(16);
    if (parity) asm volatile("cp.async.mbarrier.arrive.shared.b64 [%0]; mbarrier.arrive.shared.b64 _, [%0];" ::"r"(copied) : "memory");
    else asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(copied) : "memory");
    await(copied, parity);
    const u64 seen = tile[255 - t];
    __syncthreads();
    return seen;
  };
  CASE(by_copies(0) + by_copies(1))
#endif
#if __CUDA_ARCH__ >= 900
  const auto in_bulk = [&](u32 parity) {
    asm volatile("fence.proxy.async;");
    __syncthreads();
    if (t == 100) asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 1024; cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [%1], [%2], 1024, [%0];" ::"r"(full), "r"(shared_address(tile)), "l"(source + 64 + 32 * parity) : "memory");
    await(full, parity);
    return tile[t];
  };
  CASE(in_bulk(0) + in_bulk(1))
  const auto out_bulk = [&] {
    if (t == 0) asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 512; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0; fence.proxy.async;" ::"l"(source), "r"(shared_address(tile)) : "memory");
    __syncthreads();
    return __ldcv(source + t);
  };
  CASE(out_bulk())
#endif
#if __CUDA_ARCH__ >= 800
}
#endif
