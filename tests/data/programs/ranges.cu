// This loop has NVTX ranges. Its argument names the advice that it has taken: pinned or waits.
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include <cstdlib>
#include <string>

__global__ void scale(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }

int main(int argc, char** argv) {
  const std::string taken = argc > 1 ? argv[1] : "";
  constexpr int count = 1 << 21, bytes = count * sizeof(float), steps = 40, launches = 50;
  float *x, *next, *input = static_cast<float*>(std::calloc(count, sizeof(float)));
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMalloc(&x, bytes), cudaMalloc(&next, bytes);
  if (taken == "pinned") cudaMallocHost(&input, bytes);

  const nvtxRangeId_t set_up = nvtxRangeStartW(L"größe <b>\x1b[31m\n");
  nvtxEventAttributes_t algorithm{NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  algorithm.messageType = NVTX_MESSAGE_TYPE_ASCII;
  algorithm.message.ascii = "cub::Fill";
  nvtxDomainRangePushEx(nvtxDomainCreateA("CCCL"), &algorithm);
  cudaMemsetAsync(x, 0, bytes, stream);
  nvtxDomainRangePop(nvtxDomainCreateA("CCCL"));
  nvtxRangeEnd(set_up);

  const nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
  nvtxEventAttributes_t sweeps{NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  sweeps.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  sweeps.message.registered = nvtxDomainRegisterStringA(domain, "sweeps");
  for (int step = 0; step < steps; ++step) {
    if (nvtxRangePushA(("step " + std::to_string(step)).c_str()) > 0) return 9;
    cudaMemcpyAsync(next, input, bytes, cudaMemcpyHostToDevice, stream);
    nvtxDomainRangePushEx(domain, &sweeps);
    for (int i = 0; i < launches; ++i) {
      scale<<<count / 256, 256, 0, stream>>>(x);
      if (taken != "waits") cudaStreamSynchronize(stream);
    }
    nvtxDomainRangePop(domain);
    nvtxRangePop();
  }
  cudaStreamSynchronize(stream);
  nvtxRangePop();  // One too many does no harm.
}
