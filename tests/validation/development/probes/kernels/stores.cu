// Stores that write part of a sector, whose other parts come from other warps or later instructions.

// x runs down the rows, so a sector is shared by warps.
extern "C" __global__ void down_rows(float* a, int n) {
  a[(blockIdx.x * blockDim.x + threadIdx.x) * n + blockIdx.y * blockDim.y + threadIdx.y] = 1;
}

extern "C" __global__ void down_rows_in_place(float* a, int n) {
  a[(blockIdx.x * blockDim.x + threadIdx.x) * n + blockIdx.y * blockDim.y + threadIdx.y] += 1;
}

// One record a thread, of which the first Used fields are written or updated.
template <int Fields, int Used, bool InPlace>
__device__ void records(float* all, float step) {
  float* own = all + size_t(blockIdx.x * blockDim.x + threadIdx.x) * Fields;
  float field[Used];
#pragma unroll
  for (int i = 0; i < Used; ++i) field[i] = InPlace ? own[i] : i;
#pragma unroll
  for (int i = 0; i < Used; ++i) own[i] = field[i] + step * field[(i + 1) % Used];
}

#define RECORDS(fields, used)                                                                                    \
  extern "C" __global__ void write_##used##_of_##fields(float* all, float step) { records<fields, used, false>(all, step); } \
  extern "C" __global__ void update_##used##_of_##fields(float* all, float step) { records<fields, used, true>(all, step); }
RECORDS(3, 3)
RECORDS(7, 3)
RECORDS(8, 8)
RECORDS(16, 6)
RECORDS(24, 24)

// Each field is stored before the next is loaded.
extern "C" __global__ void update_in_turn(float* all, int fields) {
  float* own = all + size_t(blockIdx.x * blockDim.x + threadIdx.x) * fields;
#pragma unroll 1
  for (int i = 0; i < fields; ++i) own[i] += 1;
}
