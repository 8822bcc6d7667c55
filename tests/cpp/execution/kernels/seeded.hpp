#pragma once

// Seeded operands, among them zeros, infinities, NaNs, denormal numbers and ties.
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;

#ifdef __CUDACC__
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define KERNEL extern "C" __global__ void
#define SEEDED __device__ __noinline__
#else
inline u32 host_thread = 0;
#define THREAD host_thread
#define SEEDED inline
#endif

SEEDED u64 noise(u32 which) {
  u64 x = (THREAD * 64ULL + which + 1) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

SEEDED u64 any_real(u32 which, int exponent_bits, int fraction_bits) {
  const u64 choice = noise(which), top = (1 << exponent_bits) - 1, ones = (1ULL << fraction_bits) - 1;
  u64 fraction = noise(which + 32) & ones, exponent = choice >> 32 & top;
  const u32 size = choice & 15, pattern = choice >> 4 & 7, small = choice >> 8 & 0xff;
  if (size < 2) exponent = size * top;
  if (size == 2) exponent = choice >> 20 & 1 ? small % 3 : top - 1 - small % 3;
  if (size > 4) exponent = top / 2 + small % 8 - 3;
  if (size > 11) exponent = (top / 2 + small % 96 - 30) & top;
  if (pattern < 2) fraction = 0;
  if (pattern == 2) fraction = choice >> 21 & 1 ? ones : 1;
  if (pattern == 3 || pattern == 4) fraction &= ~0ULL << small * 7 % fraction_bits;
  return (choice >> 63 << exponent_bits | exponent) << fraction_bits | fraction;
}

SEEDED u64 any_integer(u32 which) {
  const u64 choice = noise(which), value = noise(which + 32),
            edge = (1ULL << (value % 8 * 8 + 7)) + (value >> 8) % 3 - 1;
  const u64 size = choice % 4 == 0 ? edge : choice % 4 == 1 ? value : value >> (choice >> 8) % 64;
  return choice >> 63 ? 0 - size : size;
}
