// Loops and grids of many shapes. All take the same arguments.
#define KERNEL(name) extern "C" __global__ void name(const int* index, const float* in, float* out, int n)
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(grid_stride) {
#pragma unroll 1
  for (size_t i = THREAD; i < size_t(n) * n; i += size_t(gridDim.x) * blockDim.x) out[i] = in[i];
}

KERNEL(triangle) {
  float sum = 0;
  for (int k = 0; k <= THREAD; ++k) sum += in[k];
  out[THREAD] = sum;
}

KERNEL(triangular_nest) {
  float sum = 0;
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < i; ++j) sum += in[j * 32 + threadIdx.x];
  out[THREAD] = sum;
}

KERNEL(guarded_tiles) {
  float sum = 0;
  for (int tile = 0; tile < n; tile += 48) {
    __syncthreads();
#pragma unroll 1
    for (int j = 0; j < 48; ++j)
      if (tile + j < n - 100) sum += sqrtf(in[tile + j]);
  }
  out[THREAD] = sum;
}

KERNEL(periodic) {
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < n; ++i) {
    if (i % 3 == 0) out[i] = sum / in[i];
    sum += in[i + 1];
  }
  if (THREAD % 96 == 0)
    for (int i = 0; i < n; ++i) sum = sum * sum + in[i];
  out[THREAD] = sum;
}

KERNEL(on_data) {
  for (int i = THREAD; i < n * 256; i += gridDim.x * blockDim.x)
    if (index[i] < 20) out[i] = expf(in[index[i]]);
}

KERNEL(ragged_rows) {
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k < index[THREAD] * 20; ++k) sum += in[k];
  out[THREAD] = sum;
}

KERNEL(work_queue) {
  __shared__ int item;
  while (true) {
    __syncthreads();
    if (threadIdx.x == 0) item = atomicAdd(const_cast<int*>(index), 1);
    __syncthreads();
    if (item >= n * 20) return;
    out[item * blockDim.x + threadIdx.x] = 1;
  }
}

KERNEL(edges) {
  const int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1) out[y * n + x] = in[y * n + x - 1] + in[(y - 1) * n + x];
}

KERNEL(lower_half) {
  if (blockIdx.x <= blockIdx.y) out[blockIdx.y * n + THREAD] = expf(in[THREAD]);
}

KERNEL(split_index) { out[blockIdx.x % n * 4096 + blockIdx.x / n * 32 + threadIdx.x] = in[index[THREAD]]; }

KERNEL(wrapped) { out[THREAD] = in[(blockIdx.x + n) % gridDim.x * 32 + threadIdx.x]; }

KERNEL(look_back) {
  int block = blockIdx.x;
  while (const_cast<const volatile int*>(index)[--block] != -1) {
  }
  out[THREAD] = block;
}

KERNEL(lock) {
  while (atomicCAS(const_cast<int*>(index), 0, 1) != 0) {
  }
  while (*const_cast<const volatile int*>(index + 1) != -1) {
  }
  out[THREAD] = 1;
}

KERNEL(endless) {
  int slot = THREAD;
  while (index[slot] != -1) slot = (slot * 5 + 1) % n;
  out[slot] = 1;
}

KERNEL(gather) { out[THREAD] = in[index[THREAD]]; }

KERNEL(gather_fields) {
  const float* record = in + 4 * index[THREAD];
  out[THREAD] = record[0] + record[1] + record[2] + record[3];
}

KERNEL(gather_nearby) { out[THREAD] = in[THREAD + index[THREAD]]; }

KERNEL(descend_tree) {
  int node = 1;
#pragma unroll 1
  for (int level = 0; level < n; ++level) node = 2 * node + (in[node] > 0) * (index[THREAD] >> level & 1);
  out[THREAD] = node;
}

KERNEL(newton) {
  float x = in[THREAD], excess = 1;
  for (int step = 0; step < 40 && fabsf(excess) > 1e-3f; ++step) {
    float sum = 0;
#pragma unroll 1
    for (int k = 0; k < n; ++k) sum += x * x;
    excess = sum / n - 2;
    x -= excess / (2 * x);
  }
  out[THREAD] = x;
}

KERNEL(growing_rows) {
  int reach = 1;
  for (int row = 0; row < n; ++row) {
    reach = min(reach + index[row], 20000);
#pragma unroll 1
    for (int i = threadIdx.x; i < reach; i += 1024) out[i] = 0;
  }
}

KERNEL(march) {
  float sum = 0;
#pragma unroll 1
  for (float t = threadIdx.x; t < n; t += 0.25f) sum += in[int(t)];
  out[THREAD] = sum;
}

KERNEL(divide) { out[THREAD] = (in[THREAD] - n) / in[THREAD + 1]; }

KERNEL(divide_clamped) { out[THREAD] = fmaxf(in[THREAD] - n, 0) / in[THREAD + 1]; }

KERNEL(match) { out[THREAD] = __match_any_sync(~0u, threadIdx.x % n); }
