// Kernels that values of their own steer: what they have stored, counters, and thresholds that they move.
// `n` multiply-adds are the work, so that the flops tell whether it was found.
#include <cassert>

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__device__ void work(float& value, int n) {
#pragma unroll 1
  for (int i = 0; i < n; ++i) value = value * value + 0.25f;
}

#define WITH(name, ...)                                                     \
  extern "C" __global__ void name(int* ints, float* out, int a, int b, int n) { \
    float value = out[0];                                                   \
    __VA_ARGS__;                                                            \
    out[1] = value;                                                         \
  }

// Visits the 2^(depth + 1) - 1 nodes of a tree.
__device__ void traverse(int* stack, int depth, float& value, int n) {
  int top = 0;
  for (stack[top++] = depth; top > 0;) {
    const int left = stack[--top];
    work(value, n);
    if (left > 0) stack[top++] = left - 1, stack[top++] = left - 1;
  }
}

WITH(stack, traverse(ints + 32 * THREAD, a, value, n))
WITH(stack_anywhere, __shared__ int near[1024]; traverse((b ? near : ints) + 32 * threadIdx.x, a, value, n))
WITH(stack_in_registers, int own[32]; traverse(own, 10, value, 1))
WITH(queue, int* queue = ints + 4096 * THREAD; int tail = 0; queue[tail++] = a; for (int head = 0; head < tail; ++head) {
  const int left = queue[head];
  work(value, n);
  if (left > 0) queue[tail++] = left - 1, queue[tail++] = left - 1;
})
WITH(from_a_neighbour, ints[THREAD] = a; __syncthreads(); work(value, ints[THREAD ^ 1]))
WITH(from_bytes, reinterpret_cast<char*>(ints)[4 * THREAD + 1] = a; __syncthreads(); work(value, ints[THREAD]))
WITH(from_a_maximum, atomicMax(ints + blockIdx.x, a * threadIdx.x); __syncthreads(); work(value, ints[blockIdx.x]))
WITH(from_a_sum, atomicAdd(ints + blockIdx.x, a); __syncthreads(); work(value, ints[blockIdx.x]))
WITH(from_a_long_list, for (int i = threadIdx.x; i < a; i += 32) ints[2 * i] = n; __syncthreads(); work(value, ints[2 * b] + ints[2 * b + 1]))

WITH(tickets, while (atomicAdd(ints, 1) < a) work(value, n))
WITH(tickets_from_two_places, for (int item = atomicAdd(ints, 1); item < a; item = atomicAdd(ints, 1)) work(value, n))

#define STEPS _Pragma("unroll 1") for (int t = 0; t < a; ++t)
WITH(moving_threshold, int next = b; STEPS { if (t == next) next += b, work(value, n); })
WITH(doubling_threshold, int next = b; STEPS { if (t == next) next *= 2, work(value, n); })
WITH(selected_threshold, int next = b; STEPS { const bool due = t >= next; next += due ? b : 0; work(value, due ? n : 0); })
WITH(listed_thresholds, int k = 0; STEPS { if (t == ints[k]) ++k, work(value, n); })
WITH(threshold_in_time, float now = 0, next = b; STEPS { now += 1; if (now > next) next += b, work(value, n); })
WITH(threshold_in_doubles, double now = 0, next = b; STEPS { now += 1; if (now > next) next += b, work(value, n); })
WITH(threshold_amid_stores, int next = b; STEPS { if (t % 3 == 0) out[0] = value; if (t == next) next += b, work(value, n); })
WITH(long_countdown, int left = b; STEPS { if (--left == 0) left = b, work(value, n); })

WITH(asserting, assert(ints[THREAD] < a); work(value, n))
WITH(trapping, if (ints[THREAD] >= a) __trap(); work(value, n))
WITH(escaping, float x = THREAD * 1e-5f; for (int k = 0; k < ints[0] && x < 4; ++k) x = x * x + 0.2501f; value = x)
