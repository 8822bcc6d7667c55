// On a GPU, logs the duration of each kernel, and marks for cudaProfilerStart and cudaProfilerStop, to $KERNEL_TIMES.
// Build it as a shared library linked with CUPTI, and name it in CUDA_INJECTION64_PATH.
#include <cuda.h>
#include <cupti.h>

#include <cstdio>
#include <cstdlib>
#include <initializer_list>

static FILE* out;

static void lend_buffer(uint8_t** buffer, size_t* size, size_t* records) {
  *buffer = static_cast<uint8_t*>(std::malloc(*size = 1 << 24));
  *records = 0;
}

static void read_buffer(CUcontext, uint32_t, uint8_t* buffer, size_t, size_t size) {
  for (CUpti_Activity* record = nullptr; cuptiActivityGetNextRecord(buffer, size, &record) == CUPTI_SUCCESS;) {
    const auto& k = *reinterpret_cast<CUpti_ActivityKernel9*>(record);
    std::fprintf(out, "{\"name\":\"%s\",\"grid\":[%d,%d,%d],\"block\":[%d,%d,%d],\"start_ns\":%lu,\"ns\":%lu}\n",
                 k.name, k.gridX, k.gridY, k.gridZ, k.blockX, k.blockY, k.blockZ, k.start, k.end - k.start);
  }
  std::fflush(out);
  std::free(buffer);
}

static void at_profiler_call(void*, CUpti_CallbackDomain, CUpti_CallbackId id, const void* data) {
  if (static_cast<const CUpti_CallbackData*>(data)->callbackSite != CUPTI_API_ENTER) return;
  cuCtxSynchronize();
  uint64_t now;
  cuptiGetTimestamp(&now);
  cuptiActivityFlushAll(1);
  std::fprintf(out, "{\"mark\":\"%s\",\"start_ns\":%lu}\n",
               id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStart ? "start" : "stop", now);
  std::fflush(out);
}

extern "C" int InitializeInjection() {
  out = std::fopen(std::getenv("KERNEL_TIMES"), "a");
  CUpti_SubscriberHandle subscriber;
  cuptiSubscribe(&subscriber, at_profiler_call, nullptr);
  for (const auto id : {CUPTI_DRIVER_TRACE_CBID_cuProfilerStart, CUPTI_DRIVER_TRACE_CBID_cuProfilerStop})
    cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
  cuptiActivityRegisterCallbacks(lend_buffer, read_buffer);
  cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  return 1;
}
