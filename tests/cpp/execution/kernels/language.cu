// Features of the language whose machine code is of a kind of its own.
#include <cuda/barrier>

#define KERNEL extern "C" __global__ void

struct Shape {
  __device__ virtual int area(int side) const = 0;
};
struct Square : Shape {
  __device__ int area(int side) const override { return side * side; }
};
struct Triangle : Shape {
  __device__ int area(int side) const override { return side * side / 2; }
};
__device__ __noinline__ int area_of(const Shape& shape, int side) { return shape.area(side); }

KERNEL virtual_calls(int* out) {
  const Square square;
  const Triangle triangle;
  out[threadIdx.x] = area_of(threadIdx.x % 2 ? static_cast<const Shape&>(square) : triangle, threadIdx.x);
}

__constant__ int primes[4] = {2, 3, 5, 7};
__constant__ short signed_halves[4] = {-1, -2, -3, -4};
struct Table {
  signed char values[4];
  int words[4];
};
__device__ __noinline__ int read_at(const int* place, int index) { return place[index]; }

KERNEL constants(int* out, const __grid_constant__ Table table) {
  const int t = threadIdx.x % 4;
  out[threadIdx.x] = read_at(threadIdx.x < 4 ? primes : table.words, t) + 10 * signed_halves[t] + 100 * table.values[t];
}

KERNEL switches(int* out) {
  int value = out[threadIdx.x];
  switch (threadIdx.x % 8) {
    case 0: value += __popc(value + 7); break;
    case 1: value = 100 / (value + 1); break;
    case 2: value = out[32] + 2; break;
    case 3: value ^= 33; break;
    case 4: atomicAdd(out + 33, 1); break;
    case 5: value = sqrtf(value + 25); break;
    case 6: return;
    default: value = -7;
  }
  out[threadIdx.x] = value;
}

KERNEL barrier_object(int* values) {
  __shared__ alignas(16) int tile[64];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  for (int round = 0; round < 3; ++round) {
    cuda::memcpy_async(tile + threadIdx.x, values + threadIdx.x, sizeof(int), barrier);
    barrier.arrive_and_wait();
    values[threadIdx.x] = tile[63 - threadIdx.x] + 1;
    barrier.arrive_and_wait();
  }
}

KERNEL fetch(cudaTextureObject_t row, const float* places, float* out) { *out = tex1D<float>(row, *places); }
