// CUDA 12 and 13 give these functions one name and different meanings. The file is built as each one's libcudart.
#include <cstdint>

// Each leads to one of the stand-in's two forms. No function here takes more than these words.
#define WORDS(type) type a, type b, type c, type d, type e, type f, type g, type h, type i
#define LEADS_TO(name, form)      \
  int form(WORDS(std::uint64_t)); \
  int name(WORDS(std::uint64_t)) { return form(WORDS()); }

#if CUDA_VERSION < 13000
#define CHANGED(name, suffix) LEADS_TO(name##suffix, name##_v1##suffix)
#else
#define CHANGED(name, suffix) LEADS_TO(name##suffix, name##_v2##suffix)
#endif
#define CHANGED_WITH_STREAM(name) CHANGED(name, ) CHANGED(name, _ptsz)

extern "C" {

CHANGED(cudaGraphAddDependencies, )
CHANGED(cudaGraphAddNode, )
CHANGED(cudaGraphGetEdges, )
CHANGED(cudaGraphNodeGetDependencies, )
CHANGED(cudaGraphNodeGetDependentNodes, )
CHANGED(cudaGraphRemoveDependencies, )
CHANGED(cudaMemAdvise, )
CHANGED_WITH_STREAM(cudaMemPrefetchAsync)
CHANGED_WITH_STREAM(cudaMemcpy3DBatchAsync)
CHANGED_WITH_STREAM(cudaMemcpyBatchAsync)
CHANGED_WITH_STREAM(cudaStreamUpdateCaptureDependencies)
#if CUDA_VERSION < 13000
CHANGED_WITH_STREAM(cudaStreamGetCaptureInfo)
#else
LEADS_TO(cudaStreamGetCaptureInfo, cudaStreamGetCaptureInfo_v3)
LEADS_TO(cudaStreamGetCaptureInfo_ptsz, cudaStreamGetCaptureInfo_v3_ptsz)
#endif

int cudaRuntimeGetVersion(int* version) {
  if (version == nullptr) return 1;
  *version = CUDA_VERSION;
  return 0;
}

void* __cudaRegisterFatBinaryOf(const void* wrapper, int runtime_version);
void* __cudaRegisterFatBinary(const void* wrapper) { return __cudaRegisterFatBinaryOf(wrapper, CUDA_VERSION); }

// The last release of each runtime knows the most functions of the driver.
int cudaGetDriverEntryPointByVersion(const char* name, void** function, int version, std::uint64_t flags, int* result);
int cudaGetDriverEntryPointByVersion_ptsz(const char* name, void** function, int version, std::uint64_t flags,
                                          int* result);
constexpr int last_release = CUDA_VERSION < 13000 ? 12090 : CUDA_VERSION;
int cudaGetDriverEntryPoint(const char* name, void** function, std::uint64_t flags, int* result) {
  return cudaGetDriverEntryPointByVersion(name, function, last_release, flags, result);
}
int cudaGetDriverEntryPoint_ptsz(const char* name, void** function, std::uint64_t flags, int* result) {
  return cudaGetDriverEntryPointByVersion_ptsz(name, function, last_release, flags, result);
}
}
