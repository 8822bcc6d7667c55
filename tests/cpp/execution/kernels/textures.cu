// Fetches from the textures of textures.hpp, as cases like those of instructions.cu.
#include "seeded.hpp"

struct Handles {
  u64 of[15];
};

#define CASE(...) out[__LINE__ * gridDim.x * blockDim.x + THREAD] = mixed(__VA_ARGS__);

template <class T>
__device__ u64 mixed(T value) {
  u32 d[4] = {};
  memcpy(d, &value, sizeof value);
  return d[0] + (u64(d[1]) << 32) + (d[2] * 1000003ULL + d[3]) * 1000003;
}
__device__ float coordinate(u32 which, int size) { return float(int(noise(which) % (1024 * size + 4096)) - 2048) / 1024; }

KERNEL textures(u64* out, Handles t) {
  const float x = coordinate(0, 13), y = coordinate(1, 7), z = coordinate(2, 5);
  const int i = floorf(x), j = floorf(y), k = floorf(z);
  CASE(tex1Dfetch<float4>(t.of[0], i))
  CASE(tex1Dfetch<float4>(t.of[0], i + 1).z)
  CASE(tex1Dfetch<char2>(t.of[1], i))
  CASE(tex1D<float>(t.of[2], x))
  CASE(tex1D<float>(t.of[3], y / 2))
  CASE(tex2D<float>(t.of[4], x, y))
  CASE(tex2Dgather<float4>(t.of[4], x, y))
  CASE(tex2D<float2>(t.of[5], x / 4, y / 4))
  CASE(tex2D<float4>(t.of[6], x, y))
  CASE(tex2D<float>(t.of[7], x, y))
  CASE(tex2D<float>(t.of[8], x, y))
  CASE(tex3D<float>(t.of[9], x, y, z))
  CASE(tex3D<ushort4>(t.of[10], x / 4, y / 4, z / 4))
  CASE(tex2DLayered<float4>(t.of[11], x, y, k))
  CASE(tex2D<float>(t.of[12], x, y))
  CASE(tex2D<float>(t.of[THREAD % 3 ? 4 : 7], x, y))
  CASE(surf2Dread<u32>(t.of[13], 4 * i, j, cudaBoundaryModeZero))
  CASE(surf2Dread<unsigned char>(t.of[13], 4 * (THREAD % 13) + 1, THREAD % 7))
  CASE(surf3Dread<uint2>(t.of[14], 8 * i, j, k, cudaBoundaryModeClamp))
}

KERNEL write_surfaces(u64* out, Handles t) {
  if (THREAD < 20 * 8) surf2Dwrite(u32(noise(0)), t.of[13], 4 * (THREAD % 20), THREAD / 20, cudaBoundaryModeZero);
  if (THREAD < 13 * 7 * 4) surf3Dwrite(make_uint2(noise(1), THREAD), t.of[14], 8 * (THREAD % 13), THREAD / 13 % 7, THREAD / 91);
}

KERNEL read_surfaces(u64* out, Handles t) {
  CASE(surf2Dread<u32>(t.of[13], 4 * (THREAD % 13), THREAD % 7))
  CASE(surf3Dread<uint2>(t.of[14], 8 * (THREAD % 13), THREAD % 7, THREAD % 5))
}
