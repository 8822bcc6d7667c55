// Holds the runtime and the driver of the stand-in to NVIDIA's headers.
// clang-format off
#include "retyped.hpp"

#include "arrays.cpp"
#include "card.cpp"
#include "copy_calls.cpp"
#include "driver_arrays.cpp"
#include "driver_copies.cpp"
#include "graph_nodes.cpp"
#include "graphs.cpp"
#include "mappings.cpp"
#include "node_parameters.cpp"
#include "pools.cpp"
#include "functions.cpp"
#include "launches.cpp"
#include "pointers.cpp"
#include "views.cpp"

#include <cuda.h>
#include <driver_types.h>
#include <texture_types.h>
#include "retyped_structures.hpp"
// clang-format on

namespace roofcast::runtime {

SAME(Status::success, cudaSuccess);
SAME(Status::invalid_value, cudaErrorInvalidValue);
SAME(Status::out_of_memory, cudaErrorMemoryAllocation);
SAME(Status::not_initialised, cudaErrorInitializationError);
SAME(Status::invalid_configuration, cudaErrorInvalidConfiguration);
SAME(Status::invalid_pitch, cudaErrorInvalidPitchValue);
SAME(Status::invalid_symbol, cudaErrorInvalidSymbol);
SAME(Status::invalid_function, cudaErrorInvalidDeviceFunction);
SAME(Status::no_device, cudaErrorNoDevice);
SAME(Status::invalid_device, cudaErrorInvalidDevice);
SAME(Status::no_kernel_image, cudaErrorNoKernelImageForDevice);
SAME(Status::file_not_found, cudaErrorFileNotFound);
SAME(Status::invalid_handle, cudaErrorInvalidResourceHandle);
SAME(Status::illegal_state, cudaErrorIllegalState);
SAME(Status::not_found, cudaErrorSymbolNotFound);
SAME(Status::out_of_resources, cudaErrorLaunchOutOfResources);
SAME(Status::cooperative_too_large, cudaErrorCooperativeLaunchTooLarge);
SAME(Status::not_supported, cudaErrorNotSupported);
SAME(Status::capture_unsupported, cudaErrorStreamCaptureUnsupported);
SAME(Status::invalid_direction, cudaErrorInvalidMemcpyDirection);
SAME(Status::invalid_image, cudaErrorInvalidKernelImage);
SAME(Status::invalid_context, cudaErrorDeviceUninitialized);
SAME(Status::unsupported_limit, cudaErrorUnsupportedLimit);
SAME(Status::lossy_query, cudaErrorLossyQuery);
SAME(Status::peer_access_not_enabled, cudaErrorPeerAccessNotEnabled);
SAME(Status::already_registered, cudaErrorHostMemoryAlreadyRegistered);
SAME(Status::not_registered, cudaErrorHostMemoryNotRegistered);
SAME(Status::capture_invalidated, cudaErrorStreamCaptureInvalidated);
SAME(Status::capture_merge, cudaErrorStreamCaptureMerge);
SAME(Status::capture_unmatched, cudaErrorStreamCaptureUnmatched);
SAME(Status::capture_unjoined, cudaErrorStreamCaptureUnjoined);
SAME(Status::capture_implicit, cudaErrorStreamCaptureImplicit);
SAME(Status::captured_event, cudaErrorCapturedEvent);
SAME(Status::capture_wrong_thread, cudaErrorStreamCaptureWrongThread);
SAME(Status::update_failure, cudaErrorGraphExecUpdateFailure);
SAME(Status::invalid_cluster, cudaErrorInvalidClusterSize);

SAME(block_threads_attribute, cudaDevAttrMaxThreadsPerBlock);
SAME(block_sides_attribute, cudaDevAttrMaxBlockDimX);
SAME(grid_sides_attribute, cudaDevAttrMaxGridDimX);
SAME(shared_attribute, cudaDevAttrMaxSharedMemoryPerBlock);
SAME(sm_count_attribute, cudaDevAttrMultiProcessorCount);
SAME(major_attribute, cudaDevAttrComputeCapabilityMajor);
SAME(minor_attribute, cudaDevAttrComputeCapabilityMinor);
SAME(shared_opt_in_attribute, cudaDevAttrMaxSharedMemoryPerBlockOptin);
SAME(cluster_attribute, cudaDevAttrClusterLaunch);

SAME(max_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
SAME(shared_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
SAME(local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
SAME(registers, CU_FUNC_ATTRIBUTE_NUM_REGS);
SAME(binary_version, CU_FUNC_ATTRIBUTE_BINARY_VERSION);
SAME(max_dynamic_shared_bytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
SAME(carveout, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
SAME(cluster_x, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH);
SAME(non_portable_clusters, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED);
SAME(cluster_policy, CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE);

SAME(max_dynamic_shared_bytes, cudaFuncAttributeMaxDynamicSharedMemorySize);
SAME(carveout, cudaFuncAttributePreferredSharedMemoryCarveout);
SAME(non_portable_clusters, cudaFuncAttributeNonPortableClusterSizeAllowed);

SAME(kernel_node, cudaGraphNodeTypeKernel);
SAME(copy_node, cudaGraphNodeTypeMemcpy);
SAME(fill_node, cudaGraphNodeTypeMemset);
SAME(host_node, cudaGraphNodeTypeHost);
SAME(graph_node, cudaGraphNodeTypeGraph);
SAME(empty_node, cudaGraphNodeTypeEmpty);
SAME(wait_node, cudaGraphNodeTypeWaitEvent);
SAME(record_node, cudaGraphNodeTypeEventRecord);
SAME(allocation_node, cudaGraphNodeTypeMemAlloc);
SAME(free_node, cudaGraphNodeTypeMemFree);
SAME(memory_operations_node, CU_GRAPH_NODE_TYPE_BATCH_MEM_OP);

SAME(unregistered_type, cudaMemoryTypeUnregistered);
SAME(host_type, cudaMemoryTypeHost);
SAME(device_type, cudaMemoryTypeDevice);
SAME(managed_type, cudaMemoryTypeManaged);

SAME(Resource::array_type, cudaResourceTypeArray);
SAME(Resource::mipmap_type, cudaResourceTypeMipmappedArray);
SAME(Resource::linear_type, cudaResourceTypeLinear);
SAME(Resource::pitched_type, cudaResourceTypePitch2D);

SAME(sizeof(Sides), sizeof(dim3));
SAME(sizeof(Extent), sizeof(cudaExtent));
SAME(sizeof(Extent), sizeof(cudaPos));

SAME_MEMBER(Format, kind, cudaChannelFormatDesc, f);
SAME(sizeof(Format), sizeof(cudaChannelFormatDesc));

SAME_MEMBER(Pitched, address, cudaPitchedPtr, ptr);
SAME_MEMBER(Pitched, pitch_bytes, cudaPitchedPtr, pitch);
SAME_MEMBER(Pitched, width, cudaPitchedPtr, xsize);
SAME_MEMBER(Pitched, height, cudaPitchedPtr, ysize);

SAME_MEMBER(Resource, type, cudaResourceDesc, resType);
SAME_MEMBER(Resource, memory, cudaResourceDesc, res.array.array);
SAME_MEMBER(Resource, format, cudaResourceDesc, res.linear.desc);
SAME_MEMBER(Resource, width, cudaResourceDesc, res.linear.sizeInBytes);
SAME_MEMBER(Resource, width, cudaResourceDesc, res.pitch2D.width);
SAME_MEMBER(Resource, height, cudaResourceDesc, res.pitch2D.height);
SAME_MEMBER(Resource, pitch_bytes, cudaResourceDesc, res.pitch2D.pitchInBytes);
SAME_MEMBER(Sampling, filter_mode, cudaTextureDesc, filterMode);

SAME_MEMBER(PointerAttributes, type, cudaPointerAttributes, type);
SAME_MEMBER(PointerAttributes, device, cudaPointerAttributes, device);
SAME_MEMBER(PointerAttributes, device_pointer, cudaPointerAttributes, devicePointer);
SAME_MEMBER(PointerAttributes, host_pointer, cudaPointerAttributes, hostPointer);

SAME_MEMBER(FuncAttributes, shared, cudaFuncAttributes, sharedSizeBytes);
SAME_MEMBER(FuncAttributes, constant, cudaFuncAttributes, constSizeBytes);
SAME_MEMBER(FuncAttributes, local, cudaFuncAttributes, localSizeBytes);
SAME(offsetof(FuncAttributes, rest) + 0 * sizeof(int), offsetof(cudaFuncAttributes, maxThreadsPerBlock));
SAME(offsetof(FuncAttributes, rest) + 1 * sizeof(int), offsetof(cudaFuncAttributes, numRegs));
SAME(offsetof(FuncAttributes, rest) + 5 * sizeof(int), offsetof(cudaFuncAttributes, maxDynamicSharedSizeBytes));
SAME(offsetof(FuncAttributes, rest) + 8 * sizeof(int), offsetof(cudaFuncAttributes, requiredClusterWidth));
SAME(offsetof(FuncAttributes, rest) + 11 * sizeof(int),
     offsetof(cudaFuncAttributes, clusterSchedulingPolicyPreference));
SAME(offsetof(FuncAttributes, rest) + 12 * sizeof(int), offsetof(cudaFuncAttributes, nonPortableClusterSizeAllowed));

SAME_MEMBER(LaunchAttribute, id, cudaLaunchAttribute, id);
SAME_MEMBER(LaunchAttribute, value, cudaLaunchAttribute, val);
SAME(sizeof(LaunchAttribute), sizeof(CUlaunchAttribute));

SAME_MEMBER(Configuration<size_t>, block, cudaLaunchConfig_t, blockDim);
SAME_MEMBER(Configuration<size_t>, dynamic_shared_bytes, cudaLaunchConfig_t, dynamicSmemBytes);
SAME_MEMBER(Configuration<size_t>, stream, cudaLaunchConfig_t, stream);
SAME_MEMBER(Configuration<size_t>, attributes, cudaLaunchConfig_t, attrs);
SAME_MEMBER(Configuration<size_t>, attribute_count, cudaLaunchConfig_t, numAttrs);
SAME_MEMBER(Configuration<unsigned>, block.x, CUlaunchConfig, blockDimX);
SAME_MEMBER(Configuration<unsigned>, dynamic_shared_bytes, CUlaunchConfig, sharedMemBytes);
SAME_MEMBER(Configuration<unsigned>, stream, CUlaunchConfig, hStream);
SAME_MEMBER(Configuration<unsigned>, attributes, CUlaunchConfig, attrs);
SAME_MEMBER(Configuration<unsigned>, attribute_count, CUlaunchConfig, numAttrs);

/// Returns where the stand-in's table puts an attribute in cudaDeviceProp.
constexpr size_t property_offset(int attribute) {
  size_t offset = offsetof(cudaDeviceProp, totalGlobalMem) + sizeof(size_t);
  for (const int member : property_attributes) {
    if ((member & only_12) != 0 && CUDA_VERSION >= 13000) continue;
    const size_t bytes = (member & wide) != 0 ? sizeof(size_t) : sizeof(int);
    offset = (offset + bytes - 1) / bytes * bytes;
    if (member % wide == attribute) return offset;
    offset += bytes;
  }
  return 0;
}
#define PROPERTY(member, attribute) SAME(offsetof(cudaDeviceProp, member), property_offset(cudaDevAttr##attribute))

SAME(sizeof(cudaDeviceProp), CUDA_VERSION < 13000 ? properties_12_bytes : properties_13_bytes);
SAME(uuid_offset, offsetof(cudaDeviceProp, uuid));
SAME(memory_offset, offsetof(cudaDeviceProp, totalGlobalMem));
PROPERTY(sharedMemPerBlock, MaxSharedMemoryPerBlock);
PROPERTY(regsPerBlock, MaxRegistersPerBlock);
PROPERTY(warpSize, WarpSize);
PROPERTY(memPitch, MaxPitch);
PROPERTY(maxThreadsPerBlock, MaxThreadsPerBlock);
PROPERTY(maxThreadsDim, MaxBlockDimX);
PROPERTY(maxGridSize, MaxGridDimX);
PROPERTY(totalConstMem, TotalConstantMemory);
PROPERTY(major, ComputeCapabilityMajor);
PROPERTY(minor, ComputeCapabilityMinor);
PROPERTY(texturePitchAlignment, TexturePitchAlignment);
PROPERTY(multiProcessorCount, MultiProcessorCount);
PROPERTY(canMapHostMemory, CanMapHostMemory);
PROPERTY(maxTexture2D, MaxTexture2DWidth);
PROPERTY(maxTexture3D, MaxTexture3DWidth);
PROPERTY(maxSurface2D, MaxSurface2DWidth);
PROPERTY(surfaceAlignment, SurfaceAlignment);
PROPERTY(concurrentKernels, ConcurrentKernels);
PROPERTY(ECCEnabled, EccEnabled);
PROPERTY(asyncEngineCount, AsyncEngineCount);
PROPERTY(unifiedAddressing, UnifiedAddressing);
PROPERTY(memoryBusWidth, GlobalMemoryBusWidth);
PROPERTY(l2CacheSize, L2CacheSize);
PROPERTY(persistingL2CacheMaxSize, MaxPersistingL2CacheSize);
PROPERTY(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor);
PROPERTY(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor);
PROPERTY(regsPerMultiprocessor, MaxRegistersPerMultiprocessor);
PROPERTY(managedMemory, ManagedMemory);
PROPERTY(concurrentManagedAccess, ConcurrentManagedAccess);
PROPERTY(cooperativeLaunch, CooperativeLaunch);
PROPERTY(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin);
PROPERTY(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor);
PROPERTY(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock);
PROPERTY(hostRegisterSupported, HostRegisterSupported);
PROPERTY(memoryPoolsSupported, MemoryPoolsSupported);
PROPERTY(clusterLaunch, ClusterLaunch);
PROPERTY(mpsEnabled, MpsEnabled);

}  // namespace roofcast::runtime
