// These functions have no body.
#include "record.hpp"

#define SUCCEEDS(name) \
  ROOFCAST_EXPORT int name() { return 0; }
#define IGNORED(name) ROOFCAST_UNCOUNTED(name, 0)

// clang-format off

// These change nothing that is modelled.
SUCCEEDS(__cudaRegisterFatBinaryEnd) SUCCEEDS(__cudaRegisterHostVar) SUCCEEDS(__cudaRegisterUnifiedTable)
SUCCEEDS(__cudaUnregisterFatBinary) SUCCEEDS(cuCtxDetach) SUCCEEDS(cuCtxResetPersistingL2Cache)
SUCCEEDS(cuCtxSetSharedMemConfig) SUCCEEDS(cuFlushGPUDirectRDMAWrites) SUCCEEDS(cuFuncLoad)
SUCCEEDS(cuFuncSetSharedMemConfig) SUCCEEDS(cuLibraryUnload) SUCCEEDS(cuMemPoolSetAccess) SUCCEEDS(cuModuleUnload)
SUCCEEDS(cuPointerSetAttribute) SUCCEEDS(cuStreamAttachMemAsync) SUCCEEDS(cuSurfObjectDestroy)
SUCCEEDS(cuTexObjectDestroy) SUCCEEDS(cudaCtxResetPersistingL2Cache) SUCCEEDS(cudaDestroySurfaceObject)
SUCCEEDS(cudaDestroyTextureObject) SUCCEEDS(cudaDeviceFlushGPUDirectRDMAWrites) SUCCEEDS(cudaDeviceSetSharedMemConfig)
SUCCEEDS(cudaFuncSetSharedMemConfig) SUCCEEDS(cudaLibraryUnload) SUCCEEDS(cudaMemPoolSetAccess)
SUCCEEDS(cudaSetDoubleForDevice) SUCCEEDS(cudaSetDoubleForHost) SUCCEEDS(cudaSetValidDevices)
SUCCEEDS(cudaStreamAttachMemAsync)

// These may change the time, so they are listed, but the program can go on.
IGNORED(cuGraphDebugDotPrint) IGNORED(cuMemSetMemPool) IGNORED(cuStreamWaitValue32) IGNORED(cuStreamWaitValue32_v2)
IGNORED(cuStreamWaitValue64) IGNORED(cuStreamWaitValue64_v2) IGNORED(cudaGraphDebugDotPrint) IGNORED(cudaMemSetMemPool)

    // clang-format on
