// Many small programs in one, so that they are compiled once. The first argument names the scene.
#include <cuda.h>
#include <cuda_runtime.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

// NVIDIA's wheels lack the header of these two.
extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();

#define EXPECT(condition) \
  if (!(condition)) std::printf("line %d\n", __LINE__), std::exit(9)

constexpr int n = 1 << 20, blocks = n / 256;

__global__ void scale(const float* in, float* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = 2 * in[i];
}

// The bound of its loop comes through a pointer in a structure that lies in device memory, times a constant.
struct Work {
  const int* trips;
  float* out;
  int sizes[2] = {4, 8192};  // as 8 bytes, they must not pass for a pointer
};
__constant__ int factor = 1;

__global__ void spin(const Work* work, cudaTextureObject_t texture) {
  float x = texture != 0 ? tex2D<float>(texture, threadIdx.x, blockIdx.x) : threadIdx.x;
  for (int i = *work->trips * factor * (work->sizes[1] / 8192); i > 0; --i) x = x * x + 1;
  work->out[blockIdx.x * blockDim.x + threadIdx.x] = x;
}

template <class T>
T* device_array(size_t count) {
  T* array;
  EXPECT(cudaMalloc(&array, count * sizeof(T)) == cudaSuccess);
  return array;
}

template <class T>
T* on_device(const T& value) {
  T* copy = device_array<T>(1);
  cudaMemcpy(copy, &value, sizeof value, cudaMemcpyHostToDevice);
  return copy;
}

template <class Action>
float milliseconds_of(const Action& action) {
  cudaEvent_t start, end;
  cudaEventCreate(&start), cudaEventCreate(&end);
  cudaEventRecord(start);
  action();
  cudaEventRecord(end), cudaEventSynchronize(end);
  float milliseconds = 0;
  EXPECT(cudaEventElapsedTime(&milliseconds, start, end) == cudaSuccess);
  return milliseconds;
}

void card(float* x) {
  cudaDeviceProp p;
  cudaGetDeviceProperties(&p, 0);
  EXPECT(p.major == 9 && p.multiProcessorCount == 132 && p.warpSize == 32 && p.maxGridSize[1] == 65535);
  EXPECT(p.sharedMemPerBlockOptin == 232448 && p.l2CacheSize == 50 << 20 && p.clusterLaunch == 1);
  EXPECT(p.maxBlocksPerMultiProcessor == 32 && p.memoryPoolsSupported == 1 && std::string(p.name).find("H100") != -1);
  int resident = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, scale, 256, 0);
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, scale);
  EXPECT(resident == 8 && attributes.maxThreadsPerBlock == 1024 && attributes.maxDynamicSharedSizeBytes == 48 << 10);

  void* huge;
  EXPECT(cudaMalloc(&huge, p.totalGlobalMem) == cudaErrorMemoryAllocation);
  EXPECT(cudaGetLastError() == cudaErrorMemoryAllocation && cudaGetLastError() == cudaSuccess);
  scale<<<1, 2048>>>(x, x, n);
  EXPECT(cudaGetLastError() == cudaErrorInvalidValue);  // CUDA 13 has no error of its own for this.
  scale<<<1, 32, 64 << 10>>>(x, x, n);
  EXPECT(cudaGetLastError() == cudaErrorInvalidValue);
  cudaFuncSetAttribute(scale, cudaFuncAttributeMaxDynamicSharedMemorySize, 64 << 10);
  scale<<<1, 32, 64 << 10>>>(x, x, n);
  int count = n;
  void* arguments[] = {&x, &x, &count};
  EXPECT(cudaLaunchCooperativeKernel(scale, 8 * 132, 256, arguments) == cudaSuccess);
  EXPECT(cudaLaunchCooperativeKernel(scale, 8 * 132 + 1, 256, arguments) == cudaErrorCooperativeLaunchTooLarge);
  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {2, 1, 1};
  cudaLaunchConfig_t configuration{4, 256, 0, nullptr, &cluster, 1};
  EXPECT(cudaLaunchKernelEx(&configuration, scale, x, x, n) == cudaSuccess);
  configuration.gridDim = 3;
  EXPECT(cudaLaunchKernelEx(&configuration, scale, x, x, n) == cudaErrorInvalidClusterSize);
  cudaIpcMemHandle_t handle;
  EXPECT(cudaIpcGetMemHandle(&handle, x) == cudaErrorNotSupported);
}

void data(float* x) {
  int* trips = on_device(1000);
  const Work* work = on_device(Work{trips, x});
  // A memset keeps the card busy, or the events would also see the host's time to launch the kernel.
  char* ballast = device_array<char>(1 << 30);
  const auto time = [&] {
    cudaMemsetAsync(ballast, 0, 1 << 30);
    return milliseconds_of([&] { spin<<<blocks, 256>>>(work, 0); });
  };
  const auto near = [](float ratio, float expected) { return ratio > 0.85f * expected && ratio < 1.15f * expected; };
  const float first = time();
  const int three = 3, more = 2000;
  cudaMemcpyToSymbol(factor, &three, sizeof three);
  EXPECT(near(time() / first, 3));
  cudaMemcpy(trips, &more, sizeof more, cudaMemcpyHostToDevice);
  EXPECT(near(time() / first, 6));
  cudaMemset(trips, 0, sizeof more);
  EXPECT(time() < first / 2);

  cudaMallocManaged(&trips, sizeof(int));
  *trips = 1000;
  work = on_device(Work{trips, x});
  time();
  EXPECT(near(time() / first, 3));
  *trips = 4000;
  time();
  EXPECT(near(time() / first, 12));
}

void texture(float* x) {
  cudaResourceDesc resource{cudaResourceTypeArray};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMallocArray(&resource.res.array.array, &format, 256, blocks);
  EXPECT(cudaMemcpy2DToArray(resource.res.array.array, 0, 0, x, 1024, 1024, blocks, cudaMemcpyDefault) == cudaSuccess);
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture;
  EXPECT(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr) == cudaSuccess);
  spin<<<blocks, 256>>>(on_device(Work{on_device(0), x}), texture);
}

void graph(float* x, float* y) {
  cudaStream_t stream, side;
  cudaEvent_t event;
  cudaStreamCreate(&stream), cudaStreamCreate(&side), cudaEventCreate(&event);
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  scale<<<blocks, 256, 0, stream>>>(x, y, n);
  cudaEventRecord(event, stream), cudaStreamWaitEvent(side, event);
  scale<<<blocks, 256, 0, side>>>(y, x, n);
  cudaEventRecord(event, side), cudaStreamWaitEvent(stream, event);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&runnable, graph);
  cudaGraphLaunch(runnable, stream);
  cudaProfilerStart();
  for (int i = 0; i < 5; ++i) cudaGraphLaunch(runnable, stream);
  cudaProfilerStop();
  cudaGraphLaunch(runnable, stream);
}

// Each thread copies and computes in its own stream, or in the default one.
void threads(bool own_streams) {
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([=] {
      cudaStream_t stream = nullptr;
      if (own_streams) cudaStreamCreate(&stream);
      float *host, *x = device_array<float>(n);
      cudaMallocHost(&host, n * sizeof(float));
      for (int round = 0; round < 3; ++round) {
        cudaMemcpyAsync(x, host, n * sizeof(float), cudaMemcpyDefault, stream);
        scale<<<blocks, 256, 0, stream>>>(x, x, n);
        cudaMemcpyAsync(host, x, n * sizeof(float), cudaMemcpyDefault, stream);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

void ring(int arrays) {
  std::vector<float*> ring(arrays);
  for (float*& array : ring) array = device_array<float>(2 * n);
  for (int i = 0; i < 20 * arrays; ++i) scale<<<2 * blocks, 256>>>(ring[i % arrays], ring[i % arrays], 2 * n);
}

void driver(float* x, const char* path) {
  CUmodule module;
  CUfunction function;
  CUdeviceptr variable;
  size_t bytes;
  EXPECT(cuInit(0) == CUDA_SUCCESS && cuModuleLoad(&module, path) == CUDA_SUCCESS);
  EXPECT(cuModuleGetFunction(&function, module, "none") == CUDA_ERROR_NOT_FOUND);
  EXPECT(cuModuleGetFunction(&function, module, "fill") == CUDA_SUCCESS);
  EXPECT(cuModuleGetGlobal(&variable, &bytes, module, "table") == CUDA_SUCCESS && bytes == 24);
  void* arguments[] = {&x};
  EXPECT(cuLaunchKernel(function, blocks, 1, 1, 256, 1, 1, 0, nullptr, arguments, nullptr) == CUDA_SUCCESS);
}

int main(int argc, char** argv) {
  const std::string scene = argv[1];
  float *x = device_array<float>(n), *y = device_array<float>(n);
  if (scene == "card") card(x);
  if (scene == "data") data(x);
  if (scene == "texture") texture(x);

  if (scene == "graph") graph(x, y);
  if (scene == "threads") threads(argc > 2);
  if (scene == "ring") ring(std::atoi(argv[2]));
  if (scene == "driver") driver(x, argv[2]);
  if (scene == "timer") std::printf("%g", milliseconds_of([&] { ring(4); }));
  if (scene == "counter") {
    for (int i = 0;; ++i) scale<<<blocks, 256>>>(x, y, i);
  }
  if (scene == "crash") scale<<<blocks, 256>>>(x, y, n), std::raise(SIGSEGV);
  if (scene == "hang") {
    scale<<<blocks, 256>>>(x, y, n);
    std::puts("launched"), std::fflush(stdout);
    std::this_thread::sleep_for(std::chrono::minutes(1));
  }
}
