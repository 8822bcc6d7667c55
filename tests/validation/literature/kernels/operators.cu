// Stencils, transposes, sums, and the row-wise and elementwise operators of language models.
#include <cuda_fp16.h>

#define FLOATS const float *in, float *out, int n

__device__ int thread_in_grid() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Jacobi's step on n x n points, and the copy back. A thread has the points of one T; the border's threads do nothing.
__device__ float mean(float left, float, float right, float up, float down) { return 0.25f * (left + right + up + down); }
__device__ __half mean(__half left, __half, __half right, __half up, __half down) {
  return (left + right + (up + down)) * __half(0.25f);
}
__device__ __half2 mean(__half2 left, __half2 own, __half2 right, __half2 up, __half2 down) {
  return (__half2(left.y, own.x) + __half2(own.y, right.x) + (up + down)) * __float2half2_rn(0.25f);
}
__device__ float4 mean(float4 left, float4 own, float4 right, float4 up, float4 down) {
  return {mean(left.w, 0, own.y, up.x, down.x), mean(own.x, 0, own.z, up.y, down.y), mean(own.y, 0, own.w, up.z, down.z),
          mean(own.z, 0, right.x, up.w, down.w)};
}

template <int COPY, class T>
__global__ void jacobi(const T* in, T* out, int n, int across) {
  const int x = thread_in_grid(), y = blockIdx.y * blockDim.y + threadIdx.y, i = y * across + x;
  if (x > 0 && x < min(across, n - 1) && y > 0 && y < n - 1)
    out[i] = COPY ? in[i] : mean(in[i - 1], in[i], in[i + 1], in[i - across], in[i + across]);
}
#define JACOBI(T) \
  template __global__ void jacobi<0, T>(const T*, T*, int, int); \
  template __global__ void jacobi<1, T>(const T*, T*, int, int);
JACOBI(float)
JACOBI(__half)
JACOBI(__half2)
JACOBI(float4)

__global__ void stencil3(FLOATS) {
  const int i = thread_in_grid();
  if (i < n) out[i] = in[i] + (i > 0 ? in[i - 1] : 0) + (i + 1 < n ? in[i + 1] : 0);
}

// One element a thread. GATHER has the loads go down a column, and else the stores do.
template <int GATHER>
__global__ void transpose_one(FLOATS) {
  const int x = thread_in_grid(), y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < n && y < n) out[GATHER ? y * n + x : x * n + y] = in[GATHER ? x * n + y : y * n + x];
}
template __global__ void transpose_one<0>(FLOATS);
template __global__ void transpose_one<1>(FLOATS);

// A block of 32 x 8 threads moves a tile of 32 x 32, through shared rows of PITCH words or, with 0, directly.
template <int TRANSPOSE, int PITCH>
__global__ void tile32x8(FLOATS) {
  __shared__ float tile[32][PITCH ? PITCH : 1];
  const int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int down = 0; down < 32; down += 8) {
    const int place = (top + y + down) * n + left + x;
    (PITCH ? tile[y + down][x] : out[TRANSPOSE ? (left + x) * n + top + y + down : place]) = in[place];
  }
  if (!PITCH) return;
  __syncthreads();
  for (int down = 0; down < 32; down += 8) {
    if (TRANSPOSE) out[(left + y + down) * n + top + x] = tile[x][y + down];
    else out[(top + y + down) * n + left + x] = tile[y + down][x];
  }
}
template __global__ void tile32x8<0, 0>(FLOATS);
template __global__ void tile32x8<0, 32>(FLOATS);
template __global__ void tile32x8<1, 0>(FLOATS);
template __global__ void tile32x8<1, 32>(FLOATS);
template __global__ void tile32x8<1, 33>(FLOATS);

struct Add {
  __device__ float operator()(float a, float b) const { return a + b; }
};
struct Larger {
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

template <class Combine>
__device__ float across_warp(float value, Combine combine) {
  for (int apart = 16; apart > 0; apart /= 2) value = combine(value, __shfl_down_sync(~0u, value, apart));
  return value;
}

// These leave the block's result with thread 0.
template <class Combine>
__device__ float by_first_warp(float value, float* words, Combine combine) {
  value = across_warp(value, combine);
  if (threadIdx.x % 32 == 0) words[threadIdx.x / 32] = value;
  __syncthreads();
  return threadIdx.x < 32 ? across_warp(threadIdx.x < blockDim.x / 32 ? words[threadIdx.x] : 0, combine) : 0;
}

__device__ float by_first_thread(float value) {
  __shared__ float words[32];
  value = across_warp(value, Add{});
  if (threadIdx.x % 32 == 0) words[threadIdx.x / 32] = value;
  __syncthreads();
  float sum = 0;
  if (threadIdx.x == 0)
    for (int warp = 0; warp < blockDim.x / 32; ++warp) sum += words[warp];
  return sum;
}

// A barrier a step; all threads get the result.
template <class T, class Combine>
__device__ T by_halving(T value, T* words, int threads, Combine combine) {
  words[threadIdx.x] = value;
  __syncthreads();
  for (int apart = threads / 2; apart > 0; apart /= 2) {
    if (threadIdx.x < apart) words[threadIdx.x] = combine(words[threadIdx.x], words[threadIdx.x + apart]);
    __syncthreads();
  }
  return words[0];
}

// Sums of one element a thread into one word, by an atomic from each thread or each block of 256.
__global__ void total_by_threads(FLOATS) {
  if (thread_in_grid() < n) atomicAdd(out, in[thread_in_grid()]);
}

__global__ void total_serial(FLOATS) {
  __shared__ int words[256];
  if (thread_in_grid() >= n) return;
  words[threadIdx.x] = in[thread_in_grid()];
  __syncthreads();
  if (threadIdx.x > 0) return;
  int sum = 0;
  for (const int word : words) sum += word;
  atomicAdd(out, sum);
}

__global__ void total_halving(FLOATS) {
  __shared__ int words[256];
  if (thread_in_grid() >= n) return;
  const int sum = by_halving<int>(in[thread_in_grid()], words, 256, [](int a, int b) { return a + b; });
  if (threadIdx.x == 0) atomicAdd(out, sum);
}

__global__ void total_shuffle(FLOATS) {
  if (thread_in_grid() >= n) return;
  const float sum = by_first_thread(in[thread_in_grid()]);
  if (threadIdx.x == 0) atomicAdd(out, sum);
}

// These leave one result a block. With a WIDTH, threads stride through the array that many floats at a time.
template <int WIDTH>
__global__ void partial_sums(FLOATS) {
  float sum = WIDTH == 0 && thread_in_grid() < n ? in[thread_in_grid()] : 0;
  for (int i = thread_in_grid(); WIDTH > 0 && i < n / max(WIDTH, 1); i += gridDim.x * blockDim.x) {
    const float4 four = WIDTH == 4 ? ((const float4*)in)[i] : float4{};
    sum += WIDTH == 4 ? four.x + four.y + four.z + four.w : in[i];
  }
  sum = by_first_thread(sum);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}
template __global__ void partial_sums<0>(FLOATS);
template __global__ void partial_sums<1>(FLOATS);
template __global__ void partial_sums<4>(FLOATS);

__global__ void block_sum(FLOATS) {
  __shared__ float words[32];
  const float sum = by_first_warp(thread_in_grid() < n ? in[thread_in_grid()] : 0, words, Add{});
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

__device__ float warp_scan(float value) {
  for (int apart = 1; apart < 32; apart *= 2) {
    const float before = __shfl_up_sync(~0u, value, apart);
    if (threadIdx.x % 32 >= apart) value += before;
  }
  return value;
}

__global__ void block_scan(FLOATS) {
  __shared__ float words[32];
  const float own = warp_scan(thread_in_grid() < n ? in[thread_in_grid()] : 0);
  if (threadIdx.x % 32 == 31) words[threadIdx.x / 32] = own;
  __syncthreads();
  if (threadIdx.x < 32) words[threadIdx.x] = __shfl_up_sync(~0u, warp_scan(words[threadIdx.x]), 1);
  __syncthreads();
  if (thread_in_grid() < n) out[thread_in_grid()] = own + words[threadIdx.x / 32];
}

// From here on, n is the length of a row.
#define ALONG_ROW(i) for (int i = threadIdx.x; i < n; i += blockDim.x)

__device__ float to_all(float value, float* words) {
  if (threadIdx.x == 0) words[0] = value;
  __syncthreads();
  return words[0];
}

// A block a row. SHUFFLE also takes the fast exponential.
template <int SHUFFLE>
__global__ void softmax(FLOATS) {
  __shared__ float words[SHUFFLE ? 32 : 1024];
  in += blockIdx.x * n, out += blockIdx.x * n;
  auto over_block = [&](float value, auto combine) {
    if (SHUFFLE) return to_all(by_first_warp(value, words, combine), words);
    value = by_halving(value, words, blockDim.x, combine);
    __syncthreads();
    return value;
  };
  float most = -INFINITY, sum = 0;
  auto weight = [&](int i) { return SHUFFLE ? __expf(in[i] - most) : expf(in[i] - most); };
  ALONG_ROW(i) most = fmaxf(most, in[i]);
  most = over_block(most, Larger{});
  ALONG_ROW(i) sum += weight(i);
  sum = over_block(sum, Add{});
  ALONG_ROW(i) out[i] = weight(i) / sum;
}
template __global__ void softmax<0>(FLOATS);
template __global__ void softmax<1>(FLOATS);

// The largest value and the sum are found together, in one pass.
__global__ void softmax_online(FLOATS) {
  struct Running {
    float most, sum;
  };
  __shared__ Running words[1024];
  in += blockIdx.x * n, out += blockIdx.x * n;
  auto join = [](Running a, Running b) {
    const float most = fmaxf(a.most, b.most);
    return Running{most, a.sum * expf(a.most - most) + b.sum * expf(b.most - most)};
  };
  Running row{-INFINITY, 0};
  ALONG_ROW(i) row = join(row, {in[i], 1});
  row = by_halving(row, words, blockDim.x, join);
  __syncthreads();
  ALONG_ROW(i) out[i] = expf(in[i] - row.most) / row.sum;
}

__global__ void softmax_by_warps(FLOATS) {
  in += thread_in_grid() / 32 * n, out += thread_in_grid() / 32 * n;
  const int lane = threadIdx.x % 32;
  float most = -INFINITY, sum = 0;
  for (int i = lane; i < n; i += 32) most = fmaxf(most, in[i]);
  most = __shfl_sync(~0u, across_warp(most, Larger{}), 0);
  for (int i = lane; i < n; i += 32) sum += __expf(in[i] - most);
  sum = __shfl_sync(~0u, across_warp(sum, Add{}), 0);
  for (int i = lane; i < n; i += 32) out[i] = __expf(in[i] - most) / sum;
}

// A block a row; ALONE is for blocks of one thread.
template <int ALONE>
__global__ void rms_norm(FLOATS, const float* weights) {
  __shared__ float words[32];
  in += blockIdx.x * n, out += blockIdx.x * n;
  const int first = ALONE ? 0 : threadIdx.x, step = ALONE ? 1 : blockDim.x;
  float squares = 0;
  for (int i = first; i < n; i += step) squares += in[i] * in[i];
  if (!ALONE) squares = by_first_warp(squares, words, Add{});
  float scale = first == 0 ? rsqrtf(squares / n + 1e-5f) : 0;
  if (!ALONE) scale = to_all(scale, words);
  for (int i = first; i < n; i += step) out[i] = in[i] * scale * weights[i];
}
template __global__ void rms_norm<0>(FLOATS, const float*);
template __global__ void rms_norm<1>(FLOATS, const float*);

// Turns pairs in place. The grid is positions x heads, and a thread has one pair, which Pair loads in one or two parts.
struct Loose {
  float x, y;
};
template <class Pair>
__global__ void rope(Pair* pairs, int head_size, float base) {
  const float angle = blockIdx.x * (1 / powf(base, 2.0f * threadIdx.x / head_size)), c = cosf(angle), s = sinf(angle);
  Pair& place = pairs[(blockIdx.x * gridDim.y + blockIdx.y) * (head_size / 2) + threadIdx.x];
  const Pair old = place;
  place = Pair{old.x * c - old.y * s, old.x * s + old.y * c};
}
template __global__ void rope(Loose*, int, float);
template __global__ void rope(float2*, int, float);

// One element a thread.
__device__ signed char quantised(float x, float scale) { return fminf(127, fmaxf(-128, roundf(x / scale))); }
#define ELEMENTWISE(name, In, Out, value, ...)                           \
  __global__ void name(const In* in, Out* out, int n, ##__VA_ARGS__) { \
    if (const int i = thread_in_grid(); i < n) out[i] = value;           \
  }
ELEMENTWISE(quantise, float, signed char, quantised(in[i], scale), float scale)
ELEMENTWISE(quantise_channels, float, signed char, quantised(in[i], scales[i % channels]), const float* scales, int channels)
ELEMENTWISE(dequantise, signed char, float, in[i] * scale, float scale)
ELEMENTWISE(to_half, float, __half, in[i])
ELEMENTWISE(from_half, __half, float, in[i])
