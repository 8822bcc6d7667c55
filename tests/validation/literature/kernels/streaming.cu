// Element-wise kernels. Unless a comment says otherwise, consecutive threads take one consecutive element each.
#include <cuda_fp16.h>

__device__ int element() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void vector_add(const float* a, const float* b, float* out, int n) {
  if (int i = element(); i < n) out[i] = a[i] + b[i];
}

__global__ void relu(const float* in, float* out, int n) {
  if (int i = element(); i < n) out[i] = fmaxf(in[i], 0.0f);
}

__global__ void scale(const float* in, float* out, float factor, int n) {
  if (int i = element(); i < n) out[i] = in[i] * factor;
}

__global__ void add_relu_scale(const float* a, const float* b, float* out, float factor, int n) {
  if (int i = element(); i < n) out[i] = fmaxf(a[i] + b[i], 0.0f) * factor;
}

__global__ void scale_strided(const float* in, float* out, int n, int stride) {
  if (int i = element() * stride; i < n) out[i] = 2 * in[i];
}

struct alignas(16) Record {
  float x, y, z, w;
};

__global__ void scale_struct(const Record* in, Record* out, int n) {
  if (int i = element(); i < n) {
    out[i].x = 2 * in[i].x;
    out[i].y = 2 * in[i].y;
    out[i].z = 2 * in[i].z;
    out[i].w = 2 * in[i].w;
  }
}

__global__ void scale_four_arrays(const float* x, const float* y, const float* z, const float* w, float* x_out,
                                  float* y_out, float* z_out, float* w_out, int n) {
  if (int i = element(); i < n) {
    x_out[i] = 2 * x[i];
    y_out[i] = 2 * y[i];
    z_out[i] = 2 * z[i];
    w_out[i] = 2 * w[i];
  }
}

// A thread loads all its items, one block width apart, before it stores any.
template <int BLOCK, int ITEMS>
__global__ void scale_items(const float* in, float* out, int n) {
  int first = blockIdx.x * BLOCK * ITEMS + threadIdx.x;
  float items[ITEMS];
#pragma unroll
  for (int j = 0; j < ITEMS; ++j) items[j] = first + j * BLOCK < n ? in[first + j * BLOCK] : 0;
#pragma unroll
  for (int j = 0; j < ITEMS; ++j)
    if (first + j * BLOCK < n) out[first + j * BLOCK] = 2 * items[j];
}
template __global__ void scale_items<256, 1>(const float*, float*, int);
template __global__ void scale_items<256, 4>(const float*, float*, int);
template __global__ void scale_items<64, 16>(const float*, float*, int);

// The array is far larger than the block needs, to hold occupancy down.
__global__ void scale_through_shared(const float* in, float* out, int n) {
  __shared__ float staged[8192];
  int i = element();
  if (i < n) staged[threadIdx.x] = in[i];
  __syncthreads();
  if (i < n) out[i] = 2 * staged[threadIdx.x];
}

// Neighbouring threads are dealt to `ways` distant parts of the array.
__global__ void square_scattered(const float* in, float* out, int n, int ways) {
  if (int i = element(); i < n) {
    int at = i % ways * (n / ways) + i / ways;
    out[at] = in[at] * in[at] + in[at];
  }
}

template <class T>
__global__ void multiply(const T* a, const T* b, T* out, int n) {
  if (int i = element(); i < n) out[i] = a[i] * b[i];
}
template __global__ void multiply(const float*, const float*, float*, int);
template __global__ void multiply(const __half*, const __half*, __half*, int);

template <class T>
struct alignas(16) Pack {
  T items[16 / sizeof(T)];
};

template <class T>
__global__ void multiply_packed(const Pack<T>* a, const Pack<T>* b, Pack<T>* out, int packs) {
  for (int i = element(); i < packs; i += gridDim.x * blockDim.x) {
    Pack<T> left = a[i], right = b[i], product;
#pragma unroll
    for (int j = 0; j < 16 / sizeof(T); ++j) product.items[j] = left.items[j] * right.items[j];
    out[i] = product;
  }
}
template __global__ void multiply_packed(const Pack<float>*, const Pack<float>*, Pack<float>*, int);
template __global__ void multiply_packed(const Pack<__half2>*, const Pack<__half2>*, Pack<__half2>*, int);

__global__ void stream_copy(const double* a, double* out) { out[element()] = a[element()]; }
__global__ void stream_mul(const double* a, double* out) { out[element()] = 0.4 * a[element()]; }
__global__ void stream_add(const double* a, const double* b, double* out) { out[element()] = a[element()] + b[element()]; }
__global__ void stream_triad(const double* a, const double* b, double* out) {
  out[element()] = a[element()] + 0.4 * b[element()];
}

template <int WIDTH>
struct alignas(4 * WIDTH) Floats {
  float items[WIDTH];
};

// Sixteen loads of WIDTH floats, one block width apart.
template <int WIDTH>
__global__ void read_sum16(const Floats<WIDTH>* in, float* out) {
  int first = blockIdx.x * blockDim.x * 16 + threadIdx.x;
  float sums[WIDTH] = {}, total = 0;
#pragma unroll
  for (int j = 0; j < 16; ++j) {
    Floats<WIDTH> loaded = in[first + j * blockDim.x];
#pragma unroll
    for (int k = 0; k < WIDTH; ++k) sums[k] += loaded.items[k];
  }
#pragma unroll
  for (float sum : sums) total += sum;
  out[element()] = total;
}
template __global__ void read_sum16(const Floats<1>*, float*);
template __global__ void read_sum16(const Floats<2>*, float*);
template __global__ void read_sum16(const Floats<4>*, float*);
template __global__ void read_sum16(const Floats<8>*, float*);
template __global__ void read_sum16(const Floats<16>*, float*);

template <int LENGTH>
__global__ void fma_chain(float* values) {
  float value = values[element()];
  for (int i = 0; i < LENGTH; ++i) value = fmaf(value, 0.5f, 0.5f);
  values[element()] = value;
}
template __global__ void fma_chain<100000000>(float*);

// One 32 x 32 block a tile. PITCH is the length of a shared row.
template <int TRANSPOSE, int PITCH>
__global__ void tile32(const float* in, float* out, int n) {
  __shared__ float tile[32][PITCH];
  int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 32 + x, row = blockIdx.y * 32 + y;
  if (column < n && row < n) tile[y][x] = in[row * n + column];
  __syncthreads();
  if (TRANSPOSE) column = blockIdx.y * 32 + x, row = blockIdx.x * 32 + y;
  if (column < n && row < n) out[row * n + column] = TRANSPOSE ? tile[x][y] : 2 * tile[y][x];
}
template __global__ void tile32<0, 32>(const float*, float*, int);
template __global__ void tile32<1, 32>(const float*, float*, int);
template __global__ void tile32<1, 33>(const float*, float*, int);
