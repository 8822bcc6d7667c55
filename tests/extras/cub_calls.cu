// Instantiates CUB's device-wide reduction, scan and sorts.
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

void run(void* scratch, size_t bytes, float* in, float* out, int* values, int* sorted_values, int count) {
  cub::DeviceReduce::Sum(scratch, bytes, in, out, count);
  cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, count);
  cub::DeviceRadixSort::SortPairs(scratch, bytes, in, out, values, sorted_values, count);
  cub::DeviceMergeSort::SortKeys(scratch, bytes, in, count, cuda::std::less<float>());
}
