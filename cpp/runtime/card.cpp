// This file has the one card, and what programs ask about it.
#include <cstdio>
#include <cstring>
#include <string_view>

#include "runtime.hpp"

namespace roofcast::runtime {
namespace {

constexpr const char* pci_bus_id = "0000:00:00.0";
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
    99, 112, 113, 114, 115, 116, 117, 118, 119, 121, 125, 120, 129, 130, 131, 133, 134, 139, 140, 143};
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

int attribute_value(unsigned attribute, int device) {
  check_device(device);
  require(attribute > 0 && attribute < card().attributes.size());
  return card().attributes[attribute];
}

/// The card is no peer of itself, and there is no other.
int peer_call(int device, int peer, Status status) {
  return runtime_query([&] { check_device(device), check_device(peer), throw Refusal(status); });
}

}  // namespace

void check_device(int device) {
  card();
  require(device == 0, Status::invalid_device);
}

ROOFCAST_EXPORT int cudaGetDeviceProperties(char* properties, int device) {
  return runtime_query([&] { check_device(device), write_properties(properties, false); });
}
ROOFCAST_EXPORT int cudaGetDeviceProperties_v2(char* properties, int device) {
  return runtime_query([&] { check_device(device), write_properties(properties, true); });
}
ROOFCAST_EXPORT int cudaDeviceGetAttribute(int* value, unsigned attribute, int device) {
  return runtime_query([&] { put(value, attribute_value(attribute, device)); });
}

ROOFCAST_EXPORT int cudaGetDeviceCount(int* count) {
  return runtime_query([&] { check_device(0), put(count, 1); });
}

ROOFCAST_EXPORT int cuDeviceGet(int* device, int ordinal) {
  return driver_call([&] { check_device(ordinal), put(device, 0); });
}

ROOFCAST_EXPORT int cudaGetDevice(int* device) {
  return runtime_query([&] { put(device, 0); });
}
ROOFCAST_ALIAS(cudaChooseDevice, cudaGetDevice);
ROOFCAST_EXPORT int cuInit(unsigned flags) {
  return driver_call([&] { require(flags == 0); });
}

ROOFCAST_EXPORT int cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return runtime_query([&] { check_device(device), check_device(peer), put(can, 0); });
}
ROOFCAST_EXPORT int cudaDeviceEnablePeerAccess(int peer) { return peer_call(0, peer, Status::invalid_device); }
ROOFCAST_EXPORT int cudaDeviceDisablePeerAccess(int peer) {
  return peer_call(0, peer, Status::peer_access_not_enabled);
}
ROOFCAST_EXPORT int cuCtxEnablePeerAccess() { return static_cast<int>(Status::invalid_device); }
ROOFCAST_EXPORT int cuCtxDisablePeerAccess() { return static_cast<int>(Status::peer_access_not_enabled); }
ROOFCAST_EXPORT int cudaDeviceGetP2PAttribute(int* /*value*/, int /*attribute*/, int device, int peer) {
  return peer_call(device, peer, Status::invalid_device);
}

ROOFCAST_EXPORT int cudaDriverGetVersion(int* version) {
  return runtime_query([&] { put(version, driver_version); });
}

ROOFCAST_EXPORT int cuDeviceGetName(char* name, int length, int device) {
  return driver_call([&] {
    check_device(device), require(name != nullptr && length > 0), std::snprintf(name, length, "%s", card().name.data());
  });
}
ROOFCAST_EXPORT int cudaDeviceGetPCIBusId(char* name, int length, int device) {
  return runtime_query([&] {
    check_device(device), require(name != nullptr && length > 0), std::snprintf(name, length, "%s", pci_bus_id);
  });
}
/// Programs leave out the domain, the function or leading zeros.
ROOFCAST_EXPORT int cudaDeviceGetByPCIBusId(int* device, const char* name) {
  return runtime_query([&] {
    require(name != nullptr && std::strchr(name, ':') != nullptr);
    require(std::string_view(name).find_first_not_of(pci_bus_id) == std::string_view::npos, Status::invalid_device);
    put(device, 0);
  });
}
ROOFCAST_EXPORT int cudaDeviceGetTexture1DLinearMaxWidth(size_t* width, const void* /*format*/, int device) {
  constexpr unsigned linear_texture_attribute = 69;
  return runtime_query([&] { put(width, attribute_value(linear_texture_attribute, device)); });
}

ROOFCAST_EXPORT int cuDeviceGetUuid_v2(std::array<char, 16>* uuid, int device) {
  return driver_call([&] { check_device(device), put(uuid, uuid_bytes); });
}
ROOFCAST_ALIAS(cuDeviceGetUuid, cuDeviceGetUuid_v2);

ROOFCAST_EXPORT int cuDeviceTotalMem_v2(size_t* bytes, int device) {
  return driver_call([&] { check_device(device), put(bytes, card().memory_bytes); });
}
ROOFCAST_EXPORT int cuDeviceComputeCapability(int* major, int* minor) {
  return driver_call(
      [&] { put(major, card().attributes[major_attribute]), put(minor, card().attributes[minor_attribute]); });
}

ROOFCAST_EXPORT int cudaProfilerStart() {
  return runtime_query([] { send(messages::Profiler{true}); });
}
ROOFCAST_EXPORT int cudaProfilerStop() {
  return runtime_query([] { send(messages::Profiler{false}); });
}

}  // namespace roofcast::runtime
