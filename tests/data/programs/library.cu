// The tests build this as a library and as a program, always with nvcc's default runtime and target.
__global__ void fill(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] = 1; }

/// Returns 0 if every call succeeds, including those that differ between CUDA 12 and 13.
extern "C" int work(int launches) {
  cudaDeviceProp properties;
  int version = 0;
  float* x = nullptr;
  cudaGetDeviceProperties(&properties, 0), cudaRuntimeGetVersion(&version), cudaMallocManaged(&x, 1 << 20);
#if CUDART_VERSION < 13000
  cudaMemPrefetchAsync(x, 1 << 20, 0);
#else
  cudaMemPrefetchAsync(x, 1 << 20, {cudaMemLocationTypeDevice, 0}, 0);
#endif
  for (int i = 0; i < launches; ++i) fill<<<1024, 256>>>(x);
  return cudaGetLastError() != cudaSuccess || version / 1000 != CUDART_VERSION / 1000 ||
         properties.maxThreadsPerMultiProcessor != 2048;
}

int main() { return work(3); }
