// A filtered aggregation over columns, like TPC-H's first query: sums in shared memory, then merged into the result.
using Sum = unsigned long long;

extern "C" __global__ void group_by(const int* dates, const unsigned short* groups, const int* quantities,
                                    const long long* prices, const unsigned char* discounts, Sum* totals,
                                    int group_count, int last_date, int rows) {
  extern __shared__ Sum sums[];
  for (int i = threadIdx.x; i < 3 * group_count; i += blockDim.x) sums[i] = 0;
  __syncthreads();
  for (int row = blockIdx.x * blockDim.x + threadIdx.x; row < rows; row += gridDim.x * blockDim.x) {
    if (dates[row] > last_date) continue;
    Sum* group = sums + 3 * groups[row];
    atomicAdd(group, Sum(1));
    atomicAdd(group + 1, Sum(quantities[row]));
    atomicAdd(group + 2, Sum(prices[row] * (100 - discounts[row])));
  }
  __syncthreads();
  for (int i = threadIdx.x; i < 3 * group_count; i += blockDim.x)
    if (sums[i]) atomicAdd(totals + i, sums[i]);
}
