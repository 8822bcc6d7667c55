// Each CASE is one value per thread, whose checksum on a card is in measured.txt under the text of the case.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "seeded.hpp"

template <class T>
__device__ u64 bits_of(T value) {
  u64 bits = 0;
  memcpy(&bits, &value, sizeof value);
  return bits;
}
// The card passes on the payload of a double's NaN, which nothing promises.
__device__ u64 bits_of(double value) { return value != value ? 1 : __double_as_longlong(value); }
__device__ bool near(float value, double exact, double relative, double absolute = 2e-38) {
  return value == float(exact) || (value != value && exact != exact) || fabs(value - exact) <= relative * fabs(exact) + absolute;
}

#define CASE(...) out[__LINE__ * gridDim.x * blockDim.x + THREAD] = bits_of(__VA_ARGS__);
#define PTX(type, letter, text, ...) [&] { type r; asm(text ";" : "=" letter(r) : __VA_ARGS__); return r; }()
#define F(text, ...) PTX(float, "f", text, __VA_ARGS__)
#define R(text, ...) PTX(u32, "r", text, __VA_ARGS__)
#define H(text, ...) PTX(u16, "h", text, __VA_ARGS__)
#define L(text, ...) PTX(u64, "l", text, __VA_ARGS__)
#define F1(name) F(name " %0, %1", "f"(a))
#define F2(name) F(name " %0, %1, %2", "f"(a), "f"(b))
#define F3(name) F(name " %0, %1, %2, %3", "f"(a), "f"(b), "f"(c))
#define R1(name, x) R(name " %0, %1", "r"(x))
#define R2(name, x, y) R(name " %0, %1, %2", "r"(x), "r"(y))
#define R3(name, x, y, z) R(name " %0, %1, %2, %3", "r"(x), "r"(y), "r"(z))
#define PACK(name) R(name " %0, %1, %2", "f"(a), "f"(b))
#define OPERANDS                                                                                       \
  const float a = __int_as_float(any_real(0, 8, 23)), b = __int_as_float(any_real(1, 8, 23)),          \
              c = __int_as_float(any_real(2, 8, 23));                                                  \
  const double x = __longlong_as_double(any_real(3, 11, 52)), y = __longlong_as_double(any_real(4, 11, 52)), \
               z = __longlong_as_double(any_real(5, 11, 52));                                          \
  const u64 p = any_integer(6), q = any_integer(7), s = any_integer(8);                                \
  const u32 i = p, j = q, k = s;                                                                       \
  const u32 h0 = any_real(9, 5, 10) | any_real(10, 5, 10) << 16, h1 = any_real(11, 5, 10) | any_real(12, 5, 10) << 16, \
            h2 = any_real(13, 5, 10) | any_real(14, 5, 10) << 16;                                      \
  const u32 g0 = any_real(15, 8, 7) | any_real(16, 8, 7) << 16, g1 = any_real(17, 8, 7) | any_real(18, 8, 7) << 16, \
            g2 = any_real(19, 8, 7) | any_real(20, 8, 7) << 16;                                        \
  const __half2 u = reinterpret_cast<const __half2&>(h0), v = reinterpret_cast<const __half2&>(h1);    \
  const __nv_bfloat162 m = reinterpret_cast<const __nv_bfloat162&>(g0), n = reinterpret_cast<const __nv_bfloat162&>(g1);
#pragma nv_diag_suppress 177

KERNEL floats(u64* out) {
  OPERANDS
  CASE(F2("add.rn.f32"))
  CASE(F2("sub.rm.f32"))
  CASE(F2("add.rp.ftz.f32"))
  CASE(F2("add.rz.sat.f32"))
  CASE(F2("mul.rn.ftz.f32"))
  CASE(F2("mul.rm.f32"))
  CASE(F2("mul.rz.f32"))
  CASE(F3("fma.rn.f32"))
  CASE(F3("fma.rn.ftz.sat.f32"))
  CASE(F3("fma.rm.f32"))
  CASE(F3("fma.rp.f32"))
  CASE(F3("fma.rz.ftz.f32"))
  CASE(-fabsf(a) * 0.5f * b)
  CASE(F2("min.f32"))
  CASE(F2("max.ftz.f32"))
  CASE(fmaxf(fmaxf(a, b), c))
  CASE(R("set.ltu.ftz.u32.f32 %0, %1, %2", "f"(a), "f"(b)))
  CASE(F2("set.eq.ftz.f32.f32"))
  CASE(a >= b ? -fminf(c, 1) : fabsf(fminf(b, 2)))
  CASE(copysignf(a, b))
  CASE(a / b)
  CASE(F2("div.rn.ftz.f32"))
  CASE(__fdiv_rd(a, b))
  CASE(1 / a)
  CASE(__frcp_ru(a))
  CASE(sqrtf(a))
  CASE(__fsqrt_rz(a))
  CASE(__frsqrt_rn(a))
  CASE(fmodf(a, b))
  CASE(ldexpf(a, int(i % 64) - 32))
  CASE(roundf(a))
  CASE(near(expf(a), exp(double(a)), 3e-7))
  CASE(near(logf(a), log(double(a)), 3e-7))
  CASE(near(sinf(a), sin(double(a)), 3e-7))
  CASE(near(tanhf(a), tanh(double(a)), 3e-7))
  CASE(near(erff(a), erf(double(a)), 3e-7))
  CASE(near(powf(a, b), pow(double(a), double(b)), 6e-7))
  CASE(near(rsqrtf(a), 1 / sqrt(double(a)), 3e-7))
  CASE(near(__cosf(__saturatef(a)), cos(double(__saturatef(a))), 0, 1e-6))
  CASE(near(F1("tanh.approx.f32"), tanh(double(a)), 1e-3))
  CASE(x + y)
  CASE(__dadd_rd(x, y))
  CASE(__dadd_ru(x, -y))
  CASE(__dmul_rz(x, y))
  CASE(fma(x, y, z))
  CASE(__fma_ru(x, y, z))
  CASE(__fma_rd(x, y, z))
  CASE(fmin(x, y))
  CASE(fmax(x, y))
  CASE(x / y)
  CASE(1 / x)
  CASE(sqrt(x))
  CASE(__ddiv_rz(x, y))
  CASE(x < y || z != z ? x : 0.25)
#if __CUDA_ARCH__ >= 800
  CASE(F2("min.NaN.f32"))
#endif
#if __CUDA_ARCH__ >= 900
  CASE(F2("max.xorsign.abs.f32"))
#endif
}

KERNEL conversions(u64* out) {
  OPERANDS
  CASE(int(a))
  CASE(unsigned(a))
  CASE(__float2int_rn(a))
  CASE(R("cvt.rmi.ftz.s32.f32 %0, %1", "f"(a)))
  CASE(__float2uint_ru(a))
  CASE(__float2ll_rd(a))
  CASE(u64(a))
  CASE(H("cvt.rni.s16.f32 %0, %1", "f"(a)))
  CASE(R("cvt.rzi.u8.f32 %0, %1", "f"(a)))
  CASE(R("cvt.rni.s8.f32 %0, %1", "f"(a)))
  CASE(int(x))
  CASE(__double2uint_ru(x))
  CASE(__double2ll_rn(x))
  CASE(u64(x))
  CASE(__half2int_rn(u.y))
  CASE(__half2ull_rz(u.x))
  CASE(float(int(i)))
  CASE(float(i))
  CASE(__uint2float_ru(i))
  CASE(__int2float_rz(i))
  CASE(float(p))
  CASE(__ll2float_rd(p))
  CASE(__ull2float_ru(p))
  CASE(float(short(i >> 16)) + float((unsigned char)(i >> 8)))
  CASE(double(int(i)))
  CASE(double(p))
  CASE(__ll2double_rz(p))
  CASE(__ull2double_ru(p))
  CASE(__int2half_rn(i))
  CASE(__uint2half_rd(i))
  CASE(float(x))
  CASE(__double2float_rz(x))
  CASE(__double2float_ru(x))
  CASE(double(a))
  CASE(PTX(double, "d", "cvt.ftz.f64.f32 %0, %1", "f"(a)))
  CASE(F("cvt.rn.ftz.f32.f64 %0, %1", "d"(x)))
  CASE(__float2half(a))
  CASE(__float2half_rz(a))
  CASE(__float2half_ru(a))
  CASE(__double2half(x))
  CASE(__floats2half2_rn(a, b))
  CASE(__half2float(u.y))
  CASE(floorf(a))
  CASE(F1("cvt.rpi.ftz.f32.f32"))
  CASE(rintf(a))
  CASE(trunc(x))
  CASE(rint(x))
  CASE(hfloor(u.y))
  CASE(R1("cvt.sat.s8.s32", i))
  CASE(R1("cvt.sat.u16.s32", i))
  CASE(R3("cvt.pack.sat.s8.s32.b32", i, j, k))
  CASE(R3("cvt.pack.sat.u4.s32.b32", i, j, k))
  CASE(R2("cvt.pack.sat.u16.s32", i, j))
#if __CUDA_ARCH__ >= 800
  CASE(__float2bfloat16(a))
  CASE(__float2bfloat16_rz(a))
  CASE(__float2bfloat16_rd(a))
  CASE(__int2bfloat16_rn(i))
  CASE(__ll2bfloat16_rn(p))
  CASE(__bfloat162int_rd(m.y))
  CASE(__bfloat162float(m.y))
  CASE(PACK("cvt.rn.relu.f16x2.f32"))
  CASE(PACK("cvt.rz.satfinite.f16x2.f32"))
  CASE(PACK("cvt.rn.relu.satfinite.bf16x2.f32"))
  CASE(R("cvt.rna.tf32.f32 %0, %1", "f"(a)))
#endif
#if __CUDA_ARCH__ >= 900
  CASE(__double2bfloat16(x))
  CASE(H("cvt.rn.f16.bf16 %0, %1", "h"(u16(g0))))
  CASE(R("cvt.rn.tf32.f32 %0, %1", "f"(a)))
  CASE(R("cvt.rz.relu.tf32.f32 %0, %1", "f"(a)))
  CASE(H("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2", "f"(a), "f"(b)))
  CASE(H("cvt.rn.satfinite.relu.e5m2x2.f32 %0, %1, %2", "f"(a), "f"(b)))
  CASE(H("cvt.rn.satfinite.e4m3x2.f16x2 %0, %1", "r"(h0)))
  CASE(__nv_fp8x4_e4m3(make_float4(a, b, c, 1)))
  CASE(R("cvt.rn.f16x2.e4m3x2 %0, %1", "h"(u16(i))))
  CASE(R("cvt.rn.relu.f16x2.e5m2x2 %0, %1", "h"(u16(i >> 16))))
#endif
}

KERNEL halves(u64* out) {
  OPERANDS
  CASE(R2("add.rn.f16x2", h0, h1))
  CASE(R2("sub.ftz.sat.f16x2", h0, h1))
  CASE(R2("mul.rn.f16x2", h0, h1))
  CASE(R3("fma.rn.f16x2", h0, h1, h2))
  CASE(R3("fma.rn.ftz.f16x2", h0, h1, h2))
  CASE(__hfma(u.y, v.x, __hneg(u.x)))
  CASE(__hmul2_rn(__lowhigh2highlow(u), __floats2half2_rn(0.5f, -3)))
  CASE(__habs2(u))
  CASE(__hlt2(u, v))
  CASE(__hgeu2_mask(u, v))
  CASE(__hbne2(u, v) + 2 * __hgt(u.y, v.x) + 4 * __hisnan(u.x))
  CASE(near(hexp(u.x), __half2float(__double2half(exp(double(float(u.x))))), 2e-3, 1e-7))
  CASE(near(__ushort_as_half(R1("tanh.approx.f16x2", h0) >> 16), tanh(double(float(u.y))), 2e-3, 1e-3))
  CASE(near(__ushort_as_half(R1("ex2.approx.f16x2", h0)), __half2float(__double2half(exp2(double(float(u.x))))), 2e-3, 1e-7))
#if __CUDA_ARCH__ >= 800
  CASE(R3("fma.rn.relu.f16x2", h0, h1, h2))
  CASE(__hmin2(u, v))
  CASE(__hmax2_nan(u, v))
  CASE(__hmax2(__hmax2(u, v), __lowhigh2highlow(v)))
  CASE(__hadd2_rn(m, n))
  CASE(__hmul2_rn(m, n))
  CASE(R3("fma.rn.bf16x2", g0, g1, g2))
  CASE(R3("fma.rn.relu.bf16x2", g0, g1, g2))
  CASE(__hmul_rn(m.y, __float2bfloat16(0.3f)))
  CASE(__hmax2(m, n))
  CASE(__hle2(m, n))
  CASE(__hgt(m.x, n.y))
#endif
#if __CUDA_ARCH__ >= 900
  CASE(R2("min.xorsign.abs.f16x2", h0, h1))
  CASE(near(__ushort_as_bfloat16(R1("tanh.approx.bf16x2", g0) >> 16), tanh(double(float(m.y))), 2e-2))
#endif
}

KERNEL integers(u64* out) {
  OPERANDS
  CASE(i / (j | !j))
  CASE(int(i) % (int(j) >> 1 | 2))
  CASE(p / (q | !q))
  CASE((long long)(p) % ((long long)(q) >> 1 | 2))
  CASE(p * q - s)
  CASE(p - q - s)
  CASE(__umul64hi(p, q))
  CASE(__mul64hi(p, q))
  CASE(u64((unsigned __int128)(p) * q + ((unsigned __int128)(s) << 64 | p) >> 60))
  CASE(u64((__int128(p) << 40) - (__int128(q) << 50) - s >> 64))
  CASE(R(".reg .u32 t; mad.lo.cc.u32 t, %1, %2, %3; madc.hi.cc.u32 t, %1, %2, t; addc.u32 %0, t, 0", "r"(i), "r"(j), "r"(k)))
  CASE(R3("mad.hi.s32", i, j, k))
  CASE(R3("mad.hi.sat.s32", i, j, k))
  CASE(R2("add.sat.s32", i, j))
  CASE(__mul24(i, j))
  CASE(__sad(i, j, k))
  CASE(__usad(i, j, k))
  CASE(__rhadd(i, j))
  CASE(min(p, q) ^ max((long long)(p), (long long)(s)))
  CASE(llabs(p))
  CASE(p << j % 64 ^ (long long)(q) >> k % 64)
  CASE(R2("shl.b32", i, j) ^ R2("shr.s32", i, k))
  CASE(__funnelshift_l(i, j, k) ^ __funnelshift_rc(i, j, k))
  CASE(R3("bfe.s32", i, j % 40, k % 40))
  CASE(R("bfi.b32 %0, %1, %2, %3, %4", "r"(i), "r"(j), "r"(k % 40), "r"(i % 40)))
  CASE(R1("bfind.s32", i) ^ R1("bfind.shiftamt.u32", j) << 8)
  CASE(__clzll(p) + 100 * __popcll(q) + 10000 * __ffsll(s) + __brevll(p))
  CASE(__fns(i, j % 32, k % 8))
  CASE(R2("bmsk.wrap.b32", i, j) ^ R2("szext.clamp.s32", i, j % 40))
  CASE(R3("prmt.b32", i, j, k))
  CASE(__byte_perm(i, j, 0x7362))
  CASE(R3("prmt.b32.f4e", i, j, k))
  CASE(R3("prmt.b32.b4e", i, j, k))
  CASE(R3("prmt.b32.rc8", i, j, k))
  CASE(R3("prmt.b32.ecl", i, j, k))
  CASE(R3("prmt.b32.ecr", i, j, k))
  CASE(R3("prmt.b32.rc16", i, j, k))
  CASE(R3("dp4a.s32.s32", i, j, k))
  CASE(R3("dp4a.u32.s32", i, j, k))
  CASE(R3("dp2a.lo.s32.u32", i, j, k))
  CASE(R3("dp2a.hi.u32.s32", i, j, k))
  CASE(__vabsdiffu4(i, j))
  CASE(__vabsdiffs4(i, j))
  CASE(__vsadu4(i, j) + k)
  CASE(__vsads4(i, j))
  CASE(__vadd2(i, j) ^ __vsub2(j, k))
  CASE(__vaddss4(i, j) ^ __vsubus2(j, k))
  CASE(__vcmpgts4(i, j) ^ __vmaxu4(j, k))
  CASE(__vmaxs2(i, j) ^ __vminu2(j, k))
  CASE(__vimax3_s16x2_relu(i, j, k))
  CASE(__vimin3_u32(i, j, k))
  CASE(__viaddmax_s32_relu(i, j, k))
  CASE(__viaddmin_u16x2(i, j, k))
  CASE([&] { bool t; const int r = __vibmax_s32(i, j, &t); return r + u64(t); }())
  CASE([&] { bool t, w; const u32 r = __vibmin_u16x2(i, j, &t, &w); return 4ULL * r + t + 2 * w; }())
  CASE(__shfl_sync(~0U, i, j, 8) ^ __shfl_up_sync(~0U, i, j % 32, 16) ^ __shfl_xor_sync(~0U, p, 9))
  CASE(__match_any_sync(~0U, p & 0x300000001) ^ __ballot_sync(~0U, i & 1))
  CASE(__any_sync(0xff << (THREAD & 24), i % 8 == 1) + 2 * __all_sync(0xf << (THREAD & 28), j & 1))
  CASE((__ballot_sync(0xffff << (THREAD & 16), k & 2) & 0xffff << (THREAD & 16)) ^ __match_any_sync(0xff << (THREAD & 24), i & 1))
  CASE(__syncthreads_and(i != 127) + 2 * __syncthreads_or(i == 127) + 4 * __syncthreads_count(i & 1))
#if __CUDA_ARCH__ >= 800
  CASE(__reduce_add_sync(~0U, i) ^ __reduce_min_sync(~0U, int(j)) ^ __reduce_and_sync(~0U, k | ~7))
  CASE(__reduce_max_sync(THREAD % 32 < 8 ? 0xff : ~0xff, i))
#endif
}
