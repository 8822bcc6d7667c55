// Programs look up the driver's functions by name, and get the form that their version of CUDA knows.
#include <dlfcn.h>

#include <string>

#include "forms.hpp"
#include "runtime.hpp"

namespace roofcast::runtime {
namespace {

/// A version of CUDA brought these names. A space follows each.
struct Arrival {
  int version;
  std::string_view names;
};

// The versions are those of the types in cudaTypedefs.h. All other functions and forms had come by CUDA 11.0.
// clang-format off
constexpr Arrival arrivals[] = {
    {11010,
     "cuArrayGetSparseProperties cuDeviceGetTexture1DLinearMaxWidth cuEventRecordWithFlags cuGraphAddEventRecordNode "
     "cuGraphAddEventWaitNode cuGraphEventRecordNodeGetEvent cuGraphEventRecordNodeSetEvent "
     "cuGraphEventWaitNodeGetEvent cuGraphEventWaitNodeSetEvent cuGraphExecChildGraphNodeSetParams "
     "cuGraphExecEventRecordNodeSetEvent cuGraphExecEventWaitNodeSetEvent cuGraphUpload cuMemMapArrayAsync "
     "cuMipmappedArrayGetSparseProperties "},
    {11020,
     "cuArrayGetPlane cuDeviceGetDefaultMemPool cuDeviceGetMemPool cuDeviceSetMemPool "
     "cuGraphAddExternalSemaphoresSignalNode cuGraphAddExternalSemaphoresWaitNode "
     "cuGraphExecExternalSemaphoresSignalNodeSetParams cuGraphExecExternalSemaphoresWaitNodeSetParams "
     "cuGraphExternalSemaphoresSignalNodeGetParams cuGraphExternalSemaphoresSignalNodeSetParams "
     "cuGraphExternalSemaphoresWaitNodeGetParams cuGraphExternalSemaphoresWaitNodeSetParams cuMemAllocAsync "
     "cuMemAllocFromPoolAsync cuMemFreeAsync cuMemPoolCreate cuMemPoolDestroy cuMemPoolExportPointer "
     "cuMemPoolExportToShareableHandle cuMemPoolGetAccess cuMemPoolGetAttribute cuMemPoolImportFromShareableHandle "
     "cuMemPoolImportPointer cuMemPoolSetAccess cuMemPoolSetAttribute cuMemPoolTrimTo "},
    {11030,
     "cuFlushGPUDirectRDMAWrites cuGetProcAddress cuGraphDebugDotPrint cuGraphReleaseUserObject "
     "cuGraphRetainUserObject cuStreamUpdateCaptureDependencies cuUserObjectCreate cuUserObjectRelease "
     "cuUserObjectRetain "},
    {11040,
     "cuCtxGetExecAffinity cuDeviceGetExecAffinitySupport cuDeviceGetGraphMemAttribute cuDeviceGraphMemTrim "
     "cuDeviceSetGraphMemAttribute cuGraphAddMemAllocNode cuGraphAddMemFreeNode cuGraphInstantiateWithFlags "
     "cuGraphMemAllocNodeGetParams cuGraphMemFreeNodeGetParams "},
    {11060,
     "cuArrayGetMemoryRequirements cuGraphNodeGetEnabled cuGraphNodeSetEnabled cuLaunchKernelEx "
     "cuMipmappedArrayGetMemoryRequirements "},
    {11070,
     "cuGraphAddBatchMemOpNode cuGraphBatchMemOpNodeGetParams cuGraphBatchMemOpNodeSetParams "
     "cuGraphExecBatchMemOpNodeSetParams cuMemGetHandleForAddressRange cuModuleGetLoadingMode "
     "cuOccupancyMaxActiveClusters cuOccupancyMaxPotentialClusterSize "},
    {12000,
     "cuCtxGetId cuGraphExecGetFlags cuGraphInstantiateWithParams cuKernelGetAttribute cuKernelGetFunction "
     "cuKernelSetAttribute cuKernelSetCacheConfig cuLibraryGetGlobal cuLibraryGetKernel cuLibraryGetManaged "
     "cuLibraryGetModule cuLibraryGetUnifiedFunction cuLibraryLoadData cuLibraryLoadFromFile cuLibraryUnload "
     "cuStreamGetId cuTensorMapEncodeIm2col cuTensorMapEncodeTiled cuTensorMapReplaceAddress "},
    {12010,
     "cuCoredumpGetAttribute cuCoredumpGetAttributeGlobal cuCoredumpSetAttribute cuCoredumpSetAttributeGlobal "
     "cuCtxSetFlags cuMulticastAddDevice cuMulticastBindAddr cuMulticastBindMem cuMulticastCreate "
     "cuMulticastGetGranularity cuMulticastUnbind "},
    {12020,
     "cuGraphAddNode cuGraphExecNodeSetParams cuGraphNodeSetParams "},
    {12030,
     "cuFuncGetName cuGraphConditionalHandleCreate cuKernelGetName cuStreamBeginCaptureToGraph "},
    {12040,
     "cuCtxFromGreenCtx cuCtxGetDevResource cuDevResourceGenerateDesc cuDevSmResourceSplitByCount "
     "cuDeviceGetDevResource cuDeviceRegisterAsyncNotification cuDeviceUnregisterAsyncNotification "
     "cuFuncGetParamInfo cuFuncIsLoaded cuFuncLoad cuGreenCtxCreate cuGreenCtxDestroy cuGreenCtxGetDevResource "
     "cuGreenCtxRecordEvent cuGreenCtxWaitEvent cuKernelGetParamInfo cuLibraryEnumerateKernels "
     "cuLibraryGetKernelCount cuModuleEnumerateFunctions cuModuleGetFunctionCount cuStreamGetGreenCtx "},
    {12050,
     "cuCtxRecordEvent cuCtxWaitEvent cuGreenCtxStreamCreate cuKernelGetLibrary "},
    {12060,
     "cuMemBatchDecompressAsync "},
    {12080,
     "cuCheckpointProcessCheckpoint cuCheckpointProcessGetRestoreThreadId cuCheckpointProcessGetState "
     "cuCheckpointProcessLock cuCheckpointProcessRestore cuCheckpointProcessUnlock cuMemcpy3DBatchAsync "
     "cuMemcpyBatchAsync cuStreamGetDevice cuTensorMapEncodeIm2colWide "},
    {12090,
     "cuGreenCtxGetId cuLogsCurrent cuLogsDumpToFile cuLogsDumpToMemory cuLogsRegisterCallback "
     "cuLogsUnregisterCallback "},
    {13000,
     "cuDeviceGetHostAtomicCapabilities cuDeviceGetP2PAtomicCapabilities cuMemDiscardAndPrefetchBatchAsync "
     "cuMemDiscardBatchAsync cuMemGetDefaultMemPool cuMemGetMemPool cuMemPrefetchBatchAsync cuMemSetMemPool "},
    {11030, "cuStreamGetCaptureInfo_v2 "},
    {11040, "cuCtxCreate_v3 "},
    {12000, "cuGetProcAddress_v2 cuGraphAddKernelNode_v2 cuGraphExecKernelNodeSetParams_v2 cuGraphExecUpdate_v2 "
            "cuGraphKernelNodeGetParams_v2 cuGraphKernelNodeSetParams_v2 "},
    {12020, "cuMemAdvise_v2 cuMemPrefetchAsync_v2 "},
    {12030, "cuGraphAddDependencies_v2 cuGraphAddNode_v2 cuGraphGetEdges_v2 cuGraphNodeGetDependencies_v2 "
            "cuGraphNodeGetDependentNodes_v2 cuGraphRemoveDependencies_v2 cuStreamGetCaptureInfo_v3 "
            "cuStreamUpdateCaptureDependencies_v2 "},
    {12050, "cuCtxCreate_v4 cuStreamGetCtx_v2 "},
    {13000, "cuCtxGetDevice_v2 cuCtxSynchronize_v2 cuMemcpy3DBatchAsync_v2 cuMemcpyBatchAsync_v2 "}};
// clang-format on

bool has_come(const std::string& name, int version) {
  for (const Arrival& arrival : arrivals) {
    if (arrival.version > version && arrival.names.find(name + ' ') != std::string_view::npos) return false;
  }
  return true;
}

void* own_function(const std::string& name) {
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&has_come), &own);
  static void* const library = dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  void* found = dlsym(library, name.c_str());
  dlerror();  // The program must not find our failed look-ups there.
  return found;
}

struct Lookup {
  enum Result : std::uint8_t { found, unknown, too_new } result = unknown;
  void* function = nullptr;
};

Lookup look_up(const std::string& name, int version, bool per_thread) {
  Lookup lookup;
  if (!name.starts_with("cu") || name.starts_with("cuda")) return lookup;
  for (const char* suffix : {"_v4", "_v3", "_v2", ""}) {
    const std::string form = name + suffix;
    if (own_function(form) == nullptr) continue;
    lookup.result = Lookup::too_new;
    if (!has_come(name, version) || !has_come(form, version)) continue;
    for (const char* streams : {"_ptsz", "_ptds"}) {
      if (void* function = per_thread ? own_function(form + streams) : nullptr) return {Lookup::found, function};
    }
    return {Lookup::found, own_function(form)};
  }
  return lookup;
}

}  // namespace

ROOFCAST_EXPORT int cudaGetDriverEntryPointByVersion(const char* name, void** function, int version,
                                                     std::uint64_t flags, int* result) {
  constexpr std::uint64_t per_thread_flag = 2;
  const bool per_thread = flags == per_thread_flag || (flags == 0 && call_form.per_thread);
  const Lookup lookup =
      name == nullptr ? Lookup{} : look_up(name, version, per_thread);  // The loader has its own lock.
  return runtime_query([&] {
    require(name != nullptr && flags <= per_thread_flag);
    put(function, lookup.function), put_if_wanted(result, lookup.result);
  });
}
ROOFCAST_EXPORT int cuGetProcAddress(const char* name, void** function, int version, std::uint64_t flags) {
  const InForm scope({.of_driver = true});
  const int status = cudaGetDriverEntryPointByVersion(name, function, version, flags, nullptr);
  return status == 0 && *function == nullptr ? static_cast<int>(Status::not_found) : status;
}

/// This leads to the driver's private interfaces. A static runtime that was not redirected calls it first.
ROOFCAST_EXPORT int cuGetExportTable() {
  Dl_info caller{};
  const bool known = dladdr(__builtin_return_address(0), &caller) != 0;
  return driver_call([&] {
    send(messages::Remark{messages::Remark::Kind::private_interface}, {}, known ? caller.dli_fname : "the program");
    throw Refusal(Status::not_supported);
  });
}
ROOFCAST_ALIAS(cudaGetExportTable, cuGetExportTable);

}  // namespace roofcast::runtime
