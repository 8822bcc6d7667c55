// Holds the structures of copies, graphs and pools to NVIDIA's headers. It is a part of retyped_runtime.cpp.
#pragma once

namespace roofcast::runtime {

SAME_MEMBER(Copy3D, from.array, cudaMemcpy3DParms, srcArray);
SAME_MEMBER(Copy3D, from.corner, cudaMemcpy3DParms, srcPos);
SAME_MEMBER(Copy3D, from.memory, cudaMemcpy3DParms, srcPtr);
SAME_MEMBER(Copy3D, to.array, cudaMemcpy3DParms, dstArray);
SAME_MEMBER(Copy3D, to.corner, cudaMemcpy3DParms, dstPos);
SAME_MEMBER(Copy3D, to.memory, cudaMemcpy3DParms, dstPtr);
SAME_MEMBER(Copy3D, extent, cudaMemcpy3DParms, extent);
SAME_MEMBER(Copy3D, kind, cudaMemcpy3DParms, kind);

SAME_MEMBER(PeerCopy3D, from_device, cudaMemcpy3DPeerParms, srcDevice);
SAME_MEMBER(PeerCopy3D, to.array, cudaMemcpy3DPeerParms, dstArray);
SAME_MEMBER(PeerCopy3D, to_device, cudaMemcpy3DPeerParms, dstDevice);
SAME_MEMBER(PeerCopy3D, extent, cudaMemcpy3DPeerParms, extent);

SAME_MEMBER(DriverCopy2D, from.memory.host, CUDA_MEMCPY2D, srcHost);
SAME_MEMBER(DriverCopy2D, from.pitch_bytes, CUDA_MEMCPY2D, srcPitch);
SAME_MEMBER(DriverCopy2D, to.memory.array, CUDA_MEMCPY2D, dstArray);
SAME_MEMBER(DriverCopy2D, height, CUDA_MEMCPY2D, Height);

SAME_MEMBER(DriverCopy3D, from.memory.type, CUDA_MEMCPY3D, srcMemoryType);
SAME_MEMBER(DriverCopy3D, from.rows, CUDA_MEMCPY3D, srcHeight);
SAME_MEMBER(DriverCopy3D, to.memory.device, CUDA_MEMCPY3D, dstDevice);
SAME_MEMBER(DriverCopy3D, to.pitch_bytes, CUDA_MEMCPY3D, dstPitch);
SAME_MEMBER(DriverCopy3D, box.depth, CUDA_MEMCPY3D, Depth);

SAME_MEMBER(VolumeDescription, format.channels, CUDA_ARRAY3D_DESCRIPTOR, NumChannels);
SAME_MEMBER(VolumeDescription, flags, CUDA_ARRAY3D_DESCRIPTOR, Flags);

SAME_MEMBER(PlaneDescription, format.element, CUDA_ARRAY_DESCRIPTOR, Format);

SAME_MEMBER(DriverSampling, flags, CUDA_TEXTURE_DESC, flags);
SAME_MEMBER(DriverSampling, border, CUDA_TEXTURE_DESC, borderColor);

SAME_MEMBER(RuntimeSampling, reads_as_float, cudaTextureDesc, readMode);
SAME_MEMBER(RuntimeSampling, border, cudaTextureDesc, borderColor);
SAME_MEMBER(RuntimeSampling, normalised, cudaTextureDesc, normalizedCoords);

SAME_MEMBER(KernelParameters, grid, cudaKernelNodeParams, gridDim);
SAME_MEMBER(KernelParameters, block, cudaKernelNodeParams, blockDim);
SAME_MEMBER(KernelParameters, dynamic_shared_bytes, cudaKernelNodeParams, sharedMemBytes);
SAME_MEMBER(KernelParameters, arguments, cudaKernelNodeParams, kernelParams);
SAME_MEMBER(KernelParameters, extra, cudaKernelNodeParams, extra);

SAME_MEMBER(FillParameters, pitch_bytes, cudaMemsetParams, pitch);
SAME_MEMBER(FillParameters, value, cudaMemsetParams, value);
SAME_MEMBER(FillParameters, element_bytes, cudaMemsetParams, elementSize);
SAME_MEMBER(FillParameters, width, cudaMemsetParams, width);
SAME_MEMBER(FillParameters, height, cudaMemsetParams, height);

SAME_MEMBER(HostWork, data, cudaHostNodeParams, userData);

SAME_MEMBER(AnyParameters, own, cudaGraphNodeParams, kernel.func);
SAME_MEMBER(AnyParameters, own, cudaGraphNodeParams, graph.graph);

SAME_MEMBER(UpdateResult, node, cudaGraphExecUpdateResultInfo, errorNode);
SAME_MEMBER(UpdateResult, from_node, cudaGraphExecUpdateResultInfo, errorFromNode);

SAME_MEMBER(InstantiateParameters, failed_node, cudaGraphInstantiateParams, errNode_out);
SAME_MEMBER(InstantiateParameters, result, cudaGraphInstantiateParams, result_out);

SAME_MEMBER(PoolProperties, location_type, cudaMemPoolProps, location.type);
SAME_MEMBER(PoolProperties, max_bytes, cudaMemPoolProps, maxSize);

SAME_MEMBER(AllocationParameters, bytes, cudaMemAllocNodeParams, bytesize);
SAME_MEMBER(AllocationParameters, address, cudaMemAllocNodeParams, dptr);

SAME_MEMBER(PhysicalProperties, location, CUmemAllocationProp, location.id);
SAME_MEMBER(PhysicalProperties, flags, CUmemAllocationProp, allocFlags);

SAME_MEMBER(BatchedCopy, to.memory, cudaMemcpy3DBatchOp, dst.op.ptr.ptr);
SAME(sizeof(BatchedCopy), sizeof(cudaMemcpy3DBatchOp));

SAME(Pool::threshold, cudaMemPoolAttrReleaseThreshold);
SAME(Pool::most_used, cudaMemPoolAttrUsedMemHigh);
SAME(any_direction, cudaMemcpyDefault);

}  // namespace roofcast::runtime
