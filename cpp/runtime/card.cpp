// This file has the one card, its context, and what programs ask about them.
#include <cstdio>
#include <cstring>
#include <map>

#include "runtime.hpp"

namespace roofcast::runtime {
namespace {

constexpr int driver_version = 13000;
constexpr std::array<char, 16> uuid_bytes{'r', 'o', 'o', 'f', 'c', 'a', 's', 't'};

constexpr size_t properties_12_bytes = 1032, properties_13_bytes = 1008;
constexpr size_t uuid_offset = 256, memory_offset = 288;

// These are the members of cudaDeviceProp after totalGlobalMem, each as its cudaDeviceAttr with these flags.
constexpr int wide = 1 << 8;     // The member is a size_t.
constexpr int only_12 = 1 << 9;  // CUDA 13 has dropped it.
// clang-format off
constexpr int property_attributes[] = {
    wide | 8, 12, 10, wide | 11, 1, 2, 3, 4, 5, 6, 7, only_12 | 13, wide | 9, 75, 76, wide | 14, wide | 51,
    only_12 | 15, 16, only_12 | 17, 18, 19, only_12 | 20,
    21, 77, only_12 | 69, 22, 23, 73, 74, 70, 71, 72, 45, 46, 24, 25, 26, 47, 48, 49, 52, 42, 43, 27, 28, 29, 53, 54,
    55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68, wide | 30,
    31, 32, 33, 34, 50, 35, 40, 41, only_12 | 36, 37, 38, 108, 39, 78, 79, 80, wide | 81, 82, 83, 84, 85, 86,
    only_12 | 87, 88, 89, 90, 91, 95, only_12 | 96, wide | 97, 100, 101, 106, 109, wide | 111,
    99, 112, 113, 114, 115, 116, 117, 118, 119, 121, 125, 120};
// clang-format on

void write_properties(char* properties, bool cuda_12) {
  require(properties != nullptr);
  std::memset(properties, 0, cuda_12 ? properties_12_bytes : properties_13_bytes);
  std::strcpy(properties, card().name.data());  // Both have 256 bytes.
  std::memcpy(properties + uuid_offset, uuid_bytes.data(), uuid_bytes.size());
  std::memcpy(properties + memory_offset, &card().memory_bytes, sizeof(size_t));
  std::int64_t offset = memory_offset + sizeof(size_t);
  for (const int member : property_attributes) {
    if ((member & only_12) != 0 && !cuda_12) continue;
    const std::int64_t value = card().attributes[member % wide], bytes = (member & wide) != 0 ? 8 : 4;
    offset = round_up(offset, bytes);
    std::memcpy(properties + offset, &value, bytes);
    offset += bytes;
  }
}

void check_device(int device) {
  card();
  require(device == 0, Status::invalid_device);
}

int attribute_value(unsigned attribute, int device) {
  check_device(device);
  require(attribute > 0);
  return attribute < card().attributes.size() ? card().attributes[attribute] : 0;
}

struct Limits {
  std::map<int, size_t> values{
      {0, 1024}, {1, 1 << 20}, {2, 8 << 20}};  ///< CUDA starts with this stack, printf and heap.
};

void* the_context() { return &lasting<Limits>(); }

}  // namespace

ROOFCAST_EXPORT int cudaGetDeviceProperties(char* properties, int device) {
  return runtime_call([&] { check_device(device), write_properties(properties, false); });
}
ROOFCAST_EXPORT int cudaGetDeviceProperties_v2(char* properties, int device) {
  return runtime_call([&] { check_device(device), write_properties(properties, true); });
}
ROOFCAST_EXPORT int cudaDeviceGetAttribute(int* value, unsigned attribute, int device) {
  return runtime_call([&] { put(value, attribute_value(attribute, device)); });
}
ROOFCAST_ALIAS(cuDeviceGetAttribute, cudaDeviceGetAttribute);

ROOFCAST_EXPORT int cudaGetDeviceCount(int* count) {
  return runtime_call([&] { check_device(0), put(count, 1); });
}
ROOFCAST_ALIAS(cuDeviceGetCount, cudaGetDeviceCount);

ROOFCAST_EXPORT int cudaSetDevice(int device) {
  return runtime_call([&] { check_device(device); });
}
ROOFCAST_EXPORT int cuDeviceGet(int* device, int ordinal) {
  return driver_call([&] { check_device(ordinal), put(device, 0); });
}

/// This answers for the device's number, and for every setting that has no effect here.
ROOFCAST_EXPORT int cudaGetDevice(int* value) {
  return runtime_call([&] { put(value, 0); });
}
ROOFCAST_ALIAS(cuCtxGetDevice, cudaGetDevice);
ROOFCAST_ALIAS(cuCtxGetDevice_v2, cudaGetDevice);
ROOFCAST_ALIAS(cudaChooseDevice, cudaGetDevice);
ROOFCAST_ALIAS(cudaGetDeviceFlags, cudaGetDevice);
ROOFCAST_ALIAS(cudaDeviceGetCacheConfig, cudaGetDevice);
ROOFCAST_ALIAS(cudaDeviceGetSharedMemConfig, cudaGetDevice);
ROOFCAST_ALIAS(cudaDeviceCanAccessPeer, cudaGetDevice);
ROOFCAST_ALIAS(cuDeviceCanAccessPeer, cudaGetDevice);

ROOFCAST_EXPORT int cudaDriverGetVersion(int* version) {
  return runtime_call([&] { put(version, driver_version); });
}
ROOFCAST_ALIAS(cuDriverGetVersion, cudaDriverGetVersion);

ROOFCAST_EXPORT int cuDeviceGetName(char* name, int length, int device) {
  return driver_call([&] { check_device(device), std::snprintf(name, length, "%s", card().name.data()); });
}
ROOFCAST_EXPORT int cudaDeviceGetPCIBusId(char* name, int length, int device) {
  return runtime_call([&] { check_device(device), std::snprintf(name, length, "0000:00:00.0"); });
}
ROOFCAST_ALIAS(cuDeviceGetPCIBusId, cudaDeviceGetPCIBusId);

ROOFCAST_EXPORT int cuDeviceGetUuid_v2(std::array<char, 16>* uuid) {
  return driver_call([&] { put(uuid, uuid_bytes); });
}
ROOFCAST_ALIAS(cuDeviceGetUuid, cuDeviceGetUuid_v2);

ROOFCAST_EXPORT int cuDeviceTotalMem_v2(size_t* bytes) {
  return driver_call([&] { put(bytes, card().memory_bytes); });
}
ROOFCAST_EXPORT int cuDeviceComputeCapability(int* major, int* minor) {
  return driver_call(
      [&] { put(major, card().attributes[major_attribute]), put(minor, card().attributes[minor_attribute]); });
}

ROOFCAST_EXPORT int cudaDeviceSetLimit(int limit, size_t value) {
  return runtime_call([&] { lasting<Limits>().values[limit] = value; });
}
ROOFCAST_EXPORT int cudaDeviceGetLimit(size_t* value, int limit) {
  return runtime_call([&] { put(value, lasting<Limits>().values[limit]); });
}
ROOFCAST_ALIAS(cuCtxSetLimit, cudaDeviceSetLimit);
ROOFCAST_ALIAS(cuCtxGetLimit, cudaDeviceGetLimit);

ROOFCAST_EXPORT int cuCtxGetCurrent(void** context) {
  return driver_call([&] { put_if_wanted(context, the_context()); });
}
ROOFCAST_ALIAS(cuDevicePrimaryCtxRetain, cuCtxGetCurrent);
ROOFCAST_ALIAS(cuCtxPopCurrent_v2, cuCtxGetCurrent);
ROOFCAST_ALIAS(cuCtxCreate_v2, cuCtxGetCurrent);
ROOFCAST_ALIAS(cuCtxCreate_v3, cuCtxGetCurrent);
ROOFCAST_ALIAS(cuCtxCreate_v4, cuCtxGetCurrent);

ROOFCAST_EXPORT int cuStreamGetCtx(void* /*stream*/, void** context) { return cuCtxGetCurrent(context); }
ROOFCAST_EXPORT int cuCtxGetApiVersion(void* /*context*/, int* version) { return cudaDriverGetVersion(version); }
ROOFCAST_EXPORT int cuDevicePrimaryCtxGetState(int device, unsigned* flags, int* active) {
  return driver_call([&] { check_device(device), put(flags, 0), put(active, 1); });
}

ROOFCAST_EXPORT int cudaProfilerStart() {
  return runtime_call([] { send(messages::Profiler{true}); });
}
ROOFCAST_EXPORT int cudaProfilerStop() {
  return runtime_call([] { send(messages::Profiler{false}); });
}
ROOFCAST_ALIAS(cuProfilerStart, cudaProfilerStart);
ROOFCAST_ALIAS(cuProfilerStop, cudaProfilerStop);

// PyTorch counts cards through NVML, and matches them with CUDA_VISIBLE_DEVICES.
ROOFCAST_ALIAS(nvmlDeviceGetCount_v2, cudaGetDeviceCount);
ROOFCAST_EXPORT int nvmlDeviceGetHandleByIndex_v2(unsigned /*index*/, void** handle) { return cuCtxGetCurrent(handle); }
ROOFCAST_ALIAS(nvmlDeviceGetHandleByPciBusId_v2, nvmlDeviceGetHandleByIndex_v2);
ROOFCAST_ALIAS(nvmlSystemGetCudaDriverVersion_v2, cudaDriverGetVersion);
/// PyTorch lists the card's processes in its message on running out of memory.
ROOFCAST_EXPORT int nvmlDeviceGetComputeRunningProcesses(void* /*handle*/, unsigned* count) {
  return driver_call([&] { put(count, 0); });
}
ROOFCAST_ALIAS(nvmlDeviceGetComputeRunningProcesses_v2, nvmlDeviceGetComputeRunningProcesses);
ROOFCAST_ALIAS(nvmlDeviceGetComputeRunningProcesses_v3, nvmlDeviceGetComputeRunningProcesses);
ROOFCAST_EXPORT int nvmlDeviceGetUUID(void* /*handle*/, char* text, unsigned length) {
  std::snprintf(text, length, "%s", messages::card_uuid);
  return 0;
}

}  // namespace roofcast::runtime
