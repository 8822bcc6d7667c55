// NVML's calls tell what the card is. Those that tell how it fares, such as its temperature, are not supported.
#include <cstdio>
#include <cstring>

#include "memory.hpp"

namespace roofcast::runtime {
namespace {

/// This is nvmlReturn_t.
enum NvmlStatus : std::uint8_t {
  nvml_success,
  nvml_uninitialised,
  nvml_invalid,
  nvml_unsupported,
  nvml_not_found = 6,
  nvml_too_small
};

struct Nvml {
  int users = 0;  ///< So many have begun to use it, and not ended.
};

void* the_card() { return &lasting<Nvml>(); }

void nvml_require(bool condition, NvmlStatus status) { require(condition, static_cast<Status>(status)); }

/// CUDA's status for an invalid argument is the one that NVML has for a call that comes too early.
int nvml_call(Body body) {
  if (lasting<Nvml>().users == 0) return nvml_uninitialised;
  const int status = driver_call(body);
  return status == static_cast<int>(Status::invalid_value) ? nvml_invalid : status;
}

int card_call(const void* handle, Body body) {
  return nvml_call([&] { require(handle == the_card()), body.run(body.lambda); });
}

void put_text(char* place, unsigned room, const char* text) {
  require(place != nullptr), nvml_require(std::strlen(text) < room, nvml_too_small);
  std::strcpy(place, text);
}

void put_clock(unsigned* megahertz, unsigned kind) {
  enum : std::uint8_t { graphics, sm, memory };
  nvml_require(kind <= memory, nvml_unsupported);
  put(megahertz, card().attributes[kind == memory ? memory_clock_attribute : clock_attribute] / 1000);
}

struct MemoryAmounts {
  std::uint64_t total, free, used;
};

struct MemoryAmountsWithReserve {
  unsigned version;
  std::uint64_t total, reserved, free, used;
};

struct PciPlace {
  std::array<char, 16> short_bus_id;
  unsigned domain, bus, device, product, subsystem;
  std::array<char, 32> bus_id;
};

}  // namespace

ROOFCAST_EXPORT int nvmlInit_v2() {
  return driver_call([] { ++lasting<Nvml>().users; });
}
ROOFCAST_EXPORT int nvmlShutdown() {
  return nvml_call([] { --lasting<Nvml>().users; });
}
ROOFCAST_ALIAS(nvmlInit, nvmlInit_v2);
ROOFCAST_ALIAS(nvmlInitWithFlags, nvmlInit_v2);

ROOFCAST_EXPORT const char* nvmlErrorString(unsigned status) {
  static constexpr std::array texts{"Success",
                                    "Uninitialized",
                                    "Invalid Argument",
                                    "Not Supported",
                                    "Insufficient Permissions",
                                    "Already Initialized",
                                    "Not Found",
                                    "Insufficient Size"};
  return status < texts.size() ? texts[status] : "Unknown Error";
}

/// CUDA 13.0 came with the drivers of branch 580.
ROOFCAST_EXPORT int nvmlSystemGetDriverVersion(char* text, unsigned room) {
  return nvml_call([&] { put_text(text, room, "580.00.00"); });
}
ROOFCAST_EXPORT int nvmlSystemGetNVMLVersion(char* text, unsigned room) {
  return nvml_call([&] { put_text(text, room, "13.580.00.00"); });
}
ROOFCAST_EXPORT int nvmlSystemGetCudaDriverVersion_v2(int* version) {
  return version != nullptr ? (*version = driver_version, nvml_success) : nvml_invalid;
}
ROOFCAST_ALIAS(nvmlSystemGetCudaDriverVersion, nvmlSystemGetCudaDriverVersion_v2);

// PyTorch counts cards through NVML, and matches them with CUDA_VISIBLE_DEVICES.
ROOFCAST_EXPORT int nvmlDeviceGetCount_v2(unsigned* count) {
  return nvml_call([&] { put(count, 1); });
}
ROOFCAST_EXPORT int nvmlDeviceGetHandleByIndex_v2(unsigned index, void** handle) {
  return nvml_call([&] { require(index == 0), put(handle, the_card()); });
}
ROOFCAST_EXPORT int nvmlDeviceGetHandleByPciBusId_v2(const char* bus_id, void** handle) {
  return nvml_call([&] {
    require(bus_id != nullptr), nvml_require(bus_id[std::strspn(bus_id, "0:.")] == '\0', nvml_not_found),
        put(handle, the_card());
  });
}
ROOFCAST_EXPORT int nvmlDeviceGetHandleByUUID(const char* uuid, void** handle) {
  return nvml_call([&] {
    require(uuid != nullptr), nvml_require(std::strstr(messages::card_uuid, uuid) != nullptr, nvml_not_found),
        put(handle, the_card());
  });
}
ROOFCAST_ALIAS(nvmlDeviceGetCount, nvmlDeviceGetCount_v2);
ROOFCAST_ALIAS(nvmlDeviceGetHandleByIndex, nvmlDeviceGetHandleByIndex_v2);
ROOFCAST_ALIAS(nvmlDeviceGetHandleByPciBusId, nvmlDeviceGetHandleByPciBusId_v2);

ROOFCAST_EXPORT int nvmlDeviceGetName(void* handle, char* text, unsigned room) {
  return card_call(handle, [&] { put_text(text, room, card().name.data()); });
}
ROOFCAST_EXPORT int nvmlDeviceGetUUID(void* handle, char* text, unsigned room) {
  return card_call(handle, [&] { put_text(text, room, messages::card_uuid); });
}
ROOFCAST_EXPORT int nvmlDeviceGetPciInfo_v3(void* handle, void* place) {
  return card_call(handle, [&] {
    put(static_cast<PciPlace*>(place), PciPlace{.short_bus_id{"0000:00:00.0"}, .bus_id{"00000000:00:00.0"}});
  });
}
ROOFCAST_EXPORT int nvmlDeviceGetCudaComputeCapability(void* handle, int* major, int* minor) {
  return card_call(
      handle, [&] { put(major, card().attributes[major_attribute]), put(minor, card().attributes[minor_attribute]); });
}
ROOFCAST_EXPORT int nvmlDeviceGetMemoryBusWidth(void* handle, unsigned* bits) {
  return card_call(handle, [&] { put(bits, card().attributes[bus_attribute]); });
}
ROOFCAST_EXPORT int nvmlDeviceGetEccMode(void* handle, int* present, int* pending) {
  return card_call(handle, [&] { put(present, card().attributes[ecc_attribute]), put(pending, *present); });
}

ROOFCAST_EXPORT int nvmlDeviceGetMemoryInfo(void* handle, void* amounts) {
  return card_call(handle, [&] {
    put(static_cast<MemoryAmounts*>(amounts),
        MemoryAmounts{card().memory_bytes, free_card_bytes(), card().memory_bytes - free_card_bytes()});
  });
}
ROOFCAST_EXPORT int nvmlDeviceGetMemoryInfo_v2(void* handle, void* amounts) {
  return card_call(handle, [&] {
    put(static_cast<MemoryAmountsWithReserve*>(amounts),
        MemoryAmountsWithReserve{given<unsigned>(amounts), card().memory_bytes, 0, free_card_bytes(),
                                 card().memory_bytes - free_card_bytes()});
  });
}

/// The card is always at its boost clock.
ROOFCAST_EXPORT int nvmlDeviceGetClockInfo(void* handle, unsigned kind, unsigned* megahertz) {
  return card_call(handle, [&] { put_clock(megahertz, kind); });
}
ROOFCAST_EXPORT int nvmlDeviceGetClock(void* handle, unsigned kind, int /*which*/, unsigned* megahertz) {
  return nvmlDeviceGetClockInfo(handle, kind, megahertz);
}
ROOFCAST_ALIAS(nvmlDeviceGetMaxClockInfo, nvmlDeviceGetClockInfo);
ROOFCAST_ALIAS(nvmlDeviceGetApplicationsClock, nvmlDeviceGetClockInfo);
ROOFCAST_ALIAS(nvmlDeviceGetDefaultApplicationsClock, nvmlDeviceGetClockInfo);

/// The answer is 0 for the card's index, its modes and its state, and for the processes that PyTorch lists when memory
/// runs out.
ROOFCAST_EXPORT int nvmlDeviceGetIndex(void* handle, unsigned* number) {
  return card_call(handle, [&] { put(number, 0); });
}
ROOFCAST_ALIAS(nvmlDeviceGetMinorNumber, nvmlDeviceGetIndex);
ROOFCAST_ALIAS(nvmlDeviceGetComputeMode, nvmlDeviceGetIndex);
ROOFCAST_ALIAS(nvmlDeviceGetPerformanceState, nvmlDeviceGetIndex);
ROOFCAST_ALIAS(nvmlDeviceIsMigDeviceHandle, nvmlDeviceGetIndex);
ROOFCAST_ALIAS(nvmlDeviceGetComputeRunningProcesses, nvmlDeviceGetIndex);
ROOFCAST_ALIAS(nvmlDeviceGetComputeRunningProcesses_v2, nvmlDeviceGetIndex);
ROOFCAST_ALIAS(nvmlDeviceGetComputeRunningProcesses_v3, nvmlDeviceGetIndex);
ROOFCAST_ALIAS(nvmlDeviceGetGraphicsRunningProcesses_v3, nvmlDeviceGetIndex);

/// PyTorch needs an answer before it maps memory. A state of 0 says that the card is in no fabric.
ROOFCAST_EXPORT int nvmlDeviceGetGpuFabricInfoV(void* handle, char* fabric) {
  constexpr size_t state_offset = 28;
  return card_call(handle, [&] { require(fabric != nullptr), fabric[state_offset] = 0; });
}

}  // namespace roofcast::runtime
