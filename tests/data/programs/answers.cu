// Each scene checks that a part of CUDA answers as NVIDIA documents it. The first argument names the scene.
#include <cuda.h>
#include <cuda_runtime.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <thread>

#define EXPECT(...) \
  if (!(__VA_ARGS__)) std::printf("line %d\n", __LINE__), std::exit(9)
#define OK(...) EXPECT((__VA_ARGS__) == 0)

constexpr size_t MiB = 1 << 20, GiB = 1 << 30;

__device__ int counter = 7;
__constant__ int table[10];

__global__ void add(int* sum, int value) { *sum += value + table[0]; }
__global__ void count() { ++counter; }
__global__ void staged(int* out) {
  __shared__ int stage[8192];
  stage[threadIdx.x] = *out;
  __syncthreads();
  *out = stage[0];
}

int* zeros(size_t bytes = 4096) {
  int* array = nullptr;
  OK(cudaMalloc(&array, bytes));
  OK(cudaMemset(array, 0, bytes));
  return array;
}

int value_at(const void* address) {
  int value = -1;
  OK(cudaMemcpy(&value, address, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}
int value_at(CUdeviceptr address) { return value_at(reinterpret_cast<const void*>(address)); }

size_t free_bytes() {
  size_t free = 0;
  OK(cudaMemGetInfo(&free, nullptr));
  return free;
}

cudaStream_t new_stream() {
  cudaStream_t stream;
  OK(cudaStreamCreate(&stream));
  return stream;
}

cudaGraph_t captured(cudaStream_t stream, const std::function<void()>& work, cudaError_t ending = cudaSuccess) {
  cudaGraph_t graph;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work();
  EXPECT(cudaStreamEndCapture(stream, &graph) == ending);
  return graph;
}

void captures() {
  cudaStream_t stream = new_stream(), other = new_stream();
  cudaEvent_t event;
  OK(cudaEventCreate(&event));
  void* memory = nullptr;
  const auto spoils = [&](cudaError_t error, const std::function<cudaError_t()>& call) {
    EXPECT(captured(stream, [&] { EXPECT(call() == error); }, cudaErrorStreamCaptureInvalidated) == nullptr);
  };
  spoils(cudaErrorStreamCaptureUnsupported, [&] { return cudaStreamSynchronize(stream); });
  spoils(cudaErrorStreamCaptureUnsupported, [&] { return cudaMalloc(&memory, 4); });
  spoils(cudaErrorStreamCaptureImplicit, [&] { return count<<<1, 1>>>(), cudaGetLastError(); });
  spoils(cudaErrorCapturedEvent, [&] { return cudaEventRecord(event, stream), cudaEventQuery(event); });
  const auto fork = [&] {
    cudaEventRecord(event, stream), cudaStreamWaitEvent(other, event), count<<<1, 1, 0, other>>>();
  };
  captured(stream, fork, cudaErrorStreamCaptureUnjoined);
  captured(stream, [&] {
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
    OK(cudaMalloc(&memory, 4));
  });

  cudaGraphExec_t runnable;
  OK(cudaGraphInstantiate(&runnable, captured(stream, [&] {
    for (int i = 0; i < 10; ++i) {
      OK(cudaMallocAsync(&memory, 50 * GiB, stream));
      OK(cudaFreeAsync(memory, stream));
    }
  })));
  const size_t before = free_bytes();
  OK(cudaGraphLaunch(runnable, stream));
  EXPECT(before > 70 * GiB && free_bytes() == before);
}

void graphs() {
  int *sum = zeros(), value = 5;
  void* arguments[]{&sum, &value};
  cudaGraph_t graph;
  cudaGraphNode_t kernel, fill;
  cudaGraphExec_t runnable;
  cudaKernelNodeParams launch{reinterpret_cast<void*>(add), 1, 1, 0, arguments}, read_back;
  cudaGraphNodeParams memset{cudaGraphNodeTypeMemset};
  memset.memset = {sum, 0, 100, 4, 1, 1};
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddKernelNode(&kernel, graph, nullptr, 0, &launch));
  OK(cudaGraphAddNode(&fill, graph, nullptr, nullptr, 0, &memset));
  OK(cudaGraphAddDependencies(graph, &fill, &kernel, nullptr, 1));
  OK(cudaGraphInstantiate(&runnable, graph));
  const auto result = [&] { return cudaGraphLaunch(runnable, nullptr), value_at(sum); };
  EXPECT(result() == 105);

  OK(cudaGraphKernelNodeGetParams(kernel, &read_back));
  EXPECT(read_back.func == launch.func && *static_cast<int*>(read_back.kernelParams[1]) == 5);
  value = 6, read_back.kernelParams[1] = &value;
  OK(cudaGraphKernelNodeSetParams(kernel, &read_back));
  EXPECT(result() == 105);
  cudaGraphExecUpdateResultInfo update;
  OK(cudaGraphExecUpdate(runnable, graph, &update));
  EXPECT(result() == 106);
  OK(cudaGraphNodeSetEnabled(runnable, fill, 0));
  EXPECT(result() == 112);

  OK(cudaGraphAddDependencies(graph, &kernel, &fill, nullptr, 1));
  EXPECT(cudaGraphExecUpdate(runnable, graph, &update) == cudaErrorGraphExecUpdateFailure);
  EXPECT(update.result == cudaGraphExecUpdateErrorTopologyChanged && result() == 118);
  cudaGraphExec_t cyclic;
  EXPECT(cudaGraphInstantiate(&cyclic, graph) == cudaErrorInvalidValue);

  cudaUserObject_t object;
  OK(cudaUserObjectCreate(&object, &value, [](void* data) { *static_cast<int*>(data) = 0; }, 1, 1));
  OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  EXPECT(value == 6 && cudaGraphDestroy(graph) == cudaSuccess && value == 0);
}

void copies() {
  int host[2][3][4], back[4]{};
  for (int i = 0; i < 24; ++i) host[i / 12][i / 4 % 3][i % 4] = i;
  int* device = zeros();
  CUarray array;
  const CUDA_ARRAY3D_DESCRIPTOR shape{4, 3, 2, CU_AD_FORMAT_SIGNED_INT32, 1};
  OK(cuArray3DCreate(&array, &shape));
  CUDA_MEMCPY3D in{};
  in.srcMemoryType = CU_MEMORYTYPE_HOST, in.srcHost = host, in.dstMemoryType = CU_MEMORYTYPE_ARRAY, in.dstArray = array;
  in.WidthInBytes = 16, in.Height = 3, in.Depth = 2;
  OK(cuMemcpy3D(&in));
  cudaMemcpy3DParms out{reinterpret_cast<cudaArray_t>(array), {1, 1, 0}};
  out.dstPtr = {device, 64, 8, 2}, out.extent = {2, 2, 2}, out.kind = cudaMemcpyDeviceToDevice;
  OK(cudaMemcpy3D(&out));
  OK(cudaMemcpy2D(back, 4, device + 1, 64, 4, 4, cudaMemcpyDeviceToHost));
  EXPECT(back[0] == 6 && back[1] == 10 && back[2] == 18 && back[3] == 22);
  out.srcPos.x = 3;
  EXPECT(cudaMemcpy3D(&out) == cudaErrorInvalidValue);

  OK(cuMemsetD2D16(reinterpret_cast<CUdeviceptr>(device), 64, 0x0102, 2, 2));
  EXPECT(value_at(device + 16) == 0x01020102 && value_at(device + 17) == 10);
  EXPECT(cudaMemcpy(back, device, 4, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
  EXPECT(cudaMemcpy2D(device, 8, host, 16, 16, 2, cudaMemcpyHostToDevice) == cudaErrorInvalidPitchValue);
  EXPECT(cudaFreeHost(device) == cudaErrorInvalidValue);
}

void mappings() {
  const size_t before = free_bytes();
  const CUmemAllocationProp properties{CU_MEM_ALLOCATION_TYPE_PINNED, {}, {CU_MEM_LOCATION_TYPE_DEVICE}};
  CUmemGenericAllocationHandle handle;
  CUdeviceptr range;
  OK(cuMemAddressReserve(&range, 200 * GiB, 0, 0, 0));
  OK(cuMemCreate(&handle, 4 * MiB, &properties, 0));
  OK(cuMemMap(range, 4 * MiB, 0, handle, 0));
  OK(cuMemsetD32(range + 8, 30, 1));
  add<<<1, 1>>>(reinterpret_cast<int*>(range + 8), 1);
  OK(cuMemUnmap(range, 4 * MiB));
  OK(cuMemMap(range + 4 * MiB, 4 * MiB, 0, handle, 0));
  OK(cuMemRelease(handle));
  EXPECT(value_at(range + 4 * MiB + 8) == 31 && free_bytes() == before - 4 * MiB);
  EXPECT(cuMemAddressFree(range, 200 * GiB) == CUDA_ERROR_INVALID_VALUE);
  OK(cuMemUnmap(range + 4 * MiB, 4 * MiB));
  EXPECT(cuMemAddressFree(range, 200 * GiB) == CUDA_SUCCESS && free_bytes() == before);
}

void managed() {
  char* memory = nullptr;
  const auto attribute = [&](cudaMemRangeAttribute name, size_t bytes) {
    int value = 99;
    OK(cudaMemRangeGetAttribute(&value, sizeof value, name, memory, bytes));
    return value;
  };
  OK(cudaMallocManaged(&memory, 2 * MiB));
  OK(cudaMemAdvise(memory, MiB, cudaMemAdviseSetReadMostly, {}));
  EXPECT(attribute(cudaMemRangeAttributeReadMostly, MiB) == 1 &&
         attribute(cudaMemRangeAttributeReadMostly, 2 * MiB) == 0);
  EXPECT(attribute(cudaMemRangeAttributeLastPrefetchLocation, MiB) == cudaInvalidDeviceId);
  OK(cudaMemPrefetchAsync(memory, 2 * MiB, {cudaMemLocationTypeHost}, 0));
  EXPECT(attribute(cudaMemRangeAttributeLastPrefetchLocation, MiB) == cudaCpuDeviceId);
  EXPECT(cudaMemAdvise(zeros(), 4, cudaMemAdviseSetReadMostly, {}) == cudaErrorInvalidValue);
}

void contexts() {
  CUcontext context;
  CUdeviceptr memory;
  int* kept = zeros();
  std::thread([&] { EXPECT(cuMemAlloc(&memory, 4) == CUDA_ERROR_INVALID_CONTEXT && cudaGetLastError() == 0); }).join();
  for (int i = 0; i < 3; ++i) {
    OK(cuCtxCreate(&context, nullptr, 0, 0));
    OK(cuMemAlloc(&memory, 50 * GiB));
    OK(cuCtxDestroy(context));
  }
  EXPECT(value_at(kept) == 0);

  int value = 0;
  count<<<1, 1>>>();
  EXPECT(cudaMemcpyFromSymbol(&value, counter, 4) == cudaSuccess && value == 8);
  OK(cudaMemcpyToSymbol(table, &value, 4));
  OK(cudaDeviceReset());
  EXPECT(cudaMemcpyFromSymbol(&value, counter, 4) == cudaSuccess && value == 7);
  add<<<1, 1>>>(kept = zeros(), 2);
  EXPECT(value_at(kept) == 2);
}

void kernels() {
  cudaFuncAttributes attributes;
  int blocks = 0, clusters = 0;
  EXPECT(cudaFuncGetAttributes(&attributes, add) == cudaSuccess && attributes.constSizeBytes == sizeof table);
  OK(cudaFuncSetCacheConfig(staged, cudaFuncCachePreferL1));
  EXPECT(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, staged, 32, 0) == cudaSuccess && blocks == 1);
  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {8, 1, 1};
  const cudaLaunchConfig_t configuration{8, 32, 0, nullptr, &cluster, 1};
  EXPECT(cudaOccupancyMaxActiveClusters(&clusters, staged, &configuration) == cudaSuccess && clusters == 15);
}

void lookups() {
  const auto found = [](const char* name, int version, int flags = 0) {
    void* function = nullptr;
    OK(cuGetProcAddress(name, &function, version, flags, nullptr));
    return function;
  };
  const auto named = [](const char* name) { return dlsym(RTLD_DEFAULT, name); };
  EXPECT(found("cuCtxCreate", 11000) == named("cuCtxCreate_v2") &&
         found("cuCtxCreate", 12080) == named("cuCtxCreate_v4"));
  EXPECT(found("cuMemcpyHtoD", 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) == named("cuMemcpyHtoD_v2_ptds"));
  EXPECT(found("cuTensorMapEncodeTiled", 11080) == nullptr && found("cuNothing", 13000) == nullptr);

  void* card = nullptr;
  char name[96];
  const auto nvml = [&](const char* function, auto... arguments) {
    return reinterpret_cast<int (*)(decltype(arguments)...)>(named(function))(arguments...);
  };
  EXPECT(nvml("nvmlDeviceGetHandleByIndex_v2", 0, &card) == 1 && nvml("nvmlInit_v2") == 0);
  EXPECT(nvml("nvmlDeviceGetHandleByIndex_v2", 1, &card) == 2 && nvml("nvmlDeviceGetHandleByIndex_v2", 0, &card) == 0);
  EXPECT(nvml("nvmlDeviceGetName", card, name, 96) == 0 && std::string(name) == "NVIDIA H100 80GB HBM3");
  EXPECT(nvml("nvmlDeviceGetName", card, name, 4) == 7 && nvml("nvmlDeviceGetFanSpeed", card, name) == 3);
}

int main(int, char** words) {
  const std::pair<std::string, void (*)()> scenes[]{
      {"captures", captures}, {"graphs", graphs},     {"copies", copies},   {"mappings", mappings},
      {"managed", managed},   {"contexts", contexts}, {"kernels", kernels}, {"lookups", lookups}};
  zeros();  // A run needs some work.
  for (const auto& [name, scene] : scenes) {
    if (name == words[1]) return scene(), 0;
  }
  return 2;
}
