// These functions of the libraries have no model. A real library that a program loads too would misread our handles, so
// each needs a body here. They succeed, and those that would do work on the card are listed as uncounted.
#include "record.hpp"

// Some of these names do not exist for every type, which does no harm.
#define ROOFCAST_EACH_TYPE(name)       \
  ROOFCAST_UNCOUNTED(cublasS##name, 0) \
  ROOFCAST_UNCOUNTED(cublasD##name, 0) ROOFCAST_UNCOUNTED(cublasC##name, 0) ROOFCAST_UNCOUNTED(cublasZ##name, 0)
#define ROOFCAST_IGNORED(name) \
  ROOFCAST_EXPORT int name() { return 0; }
#define ROOFCAST_UNREAD_DESCRIPTOR(name)                                  \
  ROOFCAST_EXPORT int cudnnCreate##name##Descriptor(void** descriptor) {  \
    *descriptor = static_cast<void*>(descriptor); /* anything but null */ \
    return 0;                                                             \
  }                                                                       \
  ROOFCAST_IGNORED(cudnnDestroy##name##Descriptor)

// clang-format off
ROOFCAST_EACH_TYPE(rotg_v2) ROOFCAST_EACH_TYPE(rotm_v2) ROOFCAST_EACH_TYPE(rotmg_v2) ROOFCAST_EACH_TYPE(gbmv_v2)
ROOFCAST_EACH_TYPE(sbmv_v2) ROOFCAST_EACH_TYPE(spmv_v2) ROOFCAST_EACH_TYPE(symv_v2) ROOFCAST_EACH_TYPE(hbmv_v2)
ROOFCAST_EACH_TYPE(hemv_v2) ROOFCAST_EACH_TYPE(hpmv_v2) ROOFCAST_EACH_TYPE(tbmv_v2) ROOFCAST_EACH_TYPE(tpmv_v2)
ROOFCAST_EACH_TYPE(trmv_v2) ROOFCAST_EACH_TYPE(tbsv_v2) ROOFCAST_EACH_TYPE(tpsv_v2) ROOFCAST_EACH_TYPE(trsv_v2)
ROOFCAST_EACH_TYPE(syr_v2) ROOFCAST_EACH_TYPE(syr2_v2) ROOFCAST_EACH_TYPE(spr_v2)
ROOFCAST_EACH_TYPE(spr2_v2) ROOFCAST_EACH_TYPE(her_v2) ROOFCAST_EACH_TYPE(her2_v2) ROOFCAST_EACH_TYPE(hpr_v2)
ROOFCAST_EACH_TYPE(hpr2_v2) ROOFCAST_EACH_TYPE(symm_v2) ROOFCAST_EACH_TYPE(hemm_v2) ROOFCAST_EACH_TYPE(syrk_v2)
ROOFCAST_EACH_TYPE(syr2k_v2) ROOFCAST_EACH_TYPE(herk_v2) ROOFCAST_EACH_TYPE(her2k_v2) ROOFCAST_EACH_TYPE(trmm_v2)
ROOFCAST_EACH_TYPE(trsm_v2) ROOFCAST_EACH_TYPE(syrkx) ROOFCAST_EACH_TYPE(herkx)
ROOFCAST_EACH_TYPE(trsmBatched)
ROOFCAST_EACH_TYPE(getrfBatched) ROOFCAST_EACH_TYPE(getrsBatched) ROOFCAST_EACH_TYPE(getriBatched)
ROOFCAST_EACH_TYPE(matinvBatched) ROOFCAST_EACH_TYPE(geqrfBatched) ROOFCAST_EACH_TYPE(gelsBatched)
ROOFCAST_EACH_TYPE(tpttr) ROOFCAST_EACH_TYPE(trttp)

ROOFCAST_UNCOUNTED(cublasRotEx, 0)
ROOFCAST_UNCOUNTED(cudnnActivationBackward, 0) ROOFCAST_UNCOUNTED(cudnnConvolutionBackwardBias, 0)
ROOFCAST_UNCOUNTED(cudnnSoftmaxForward, 0) ROOFCAST_UNCOUNTED(cudnnSoftmaxBackward, 0)
ROOFCAST_UNCOUNTED(cudnnPoolingForward, 0) ROOFCAST_UNCOUNTED(cudnnPoolingBackward, 0)
ROOFCAST_UNCOUNTED(cudnnLRNCrossChannelForward, 0) ROOFCAST_UNCOUNTED(cudnnLRNCrossChannelBackward, 0)
ROOFCAST_UNCOUNTED(cudnnDropoutForward, 0) ROOFCAST_UNCOUNTED(cudnnDropoutBackward, 0)
ROOFCAST_UNCOUNTED(cudnnTransformTensor, 0) ROOFCAST_UNCOUNTED(cudnnScaleTensor, 0)
ROOFCAST_UNCOUNTED(cudnnSetTensor, 0) ROOFCAST_UNCOUNTED(cudnnOpTensor, 0) ROOFCAST_UNCOUNTED(cudnnReduceTensor, 0)
ROOFCAST_UNCOUNTED(cudnnCTCLoss, 0) ROOFCAST_UNCOUNTED(cudnnCTCLoss_v8, 0)
ROOFCAST_UNCOUNTED(cudnnSpatialTfGridGeneratorForward, 0) ROOFCAST_UNCOUNTED(cudnnSpatialTfGridGeneratorBackward, 0)
ROOFCAST_UNCOUNTED(cudnnSpatialTfSamplerForward, 0) ROOFCAST_UNCOUNTED(cudnnSpatialTfSamplerBackward, 0)
ROOFCAST_UNCOUNTED(cudnnBackendPopulateCudaGraph, 0) ROOFCAST_UNCOUNTED(cudnnBackendUpdateCudaGraph, 0)

ROOFCAST_UNREAD_DESCRIPTOR(Activation) ROOFCAST_UNREAD_DESCRIPTOR(LRN)
ROOFCAST_UNREAD_DESCRIPTOR(Dropout) ROOFCAST_UNREAD_DESCRIPTOR(OpTensor) ROOFCAST_UNREAD_DESCRIPTOR(ReduceTensor)
ROOFCAST_UNREAD_DESCRIPTOR(CTCLoss) ROOFCAST_UNREAD_DESCRIPTOR(SpatialTransformer)

ROOFCAST_IGNORED(cudnnSetActivationDescriptor)
ROOFCAST_IGNORED(cudnnSetLRNDescriptor)
ROOFCAST_IGNORED(cudnnSetDropoutDescriptor) ROOFCAST_IGNORED(cudnnRestoreDropoutDescriptor)
ROOFCAST_IGNORED(cudnnSetOpTensorDescriptor) ROOFCAST_IGNORED(cudnnSetReduceTensorDescriptor)
ROOFCAST_IGNORED(cudnnSetCTCLossDescriptorEx) ROOFCAST_IGNORED(cudnnSetCTCLossDescriptor_v9)
ROOFCAST_IGNORED(cudnnSetSpatialTransformerNdDescriptor)
ROOFCAST_IGNORED(cublasLoggerConfigure) ROOFCAST_IGNORED(cudnnBackendInitialize) ROOFCAST_IGNORED(cudnnBuildRNNDynamic)

// These would leave a program with wrong results, so they fail as not supported.
ROOFCAST_UNCOUNTED(cufftXtSetGPUs, 16) ROOFCAST_UNCOUNTED(cufftXtSetCallback, 16) ROOFCAST_UNCOUNTED(cufftXtSetJITCallback, 16)
ROOFCAST_UNCOUNTED(ncclCommShrink, 5) ROOFCAST_UNCOUNTED(ncclDevCommCreate, 5) ROOFCAST_UNCOUNTED(ncclGroupSimulateEnd, 5)

    // clang-format on
