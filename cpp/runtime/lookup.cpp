// Programs look up the driver's functions by name.
#include <dlfcn.h>

#include <string>

#include "runtime.hpp"

namespace roofcast::runtime {
namespace {

int unknown_function() {
  record_uncounted("driver functions that the stand-in does not have");
  return static_cast<int>(Status::not_supported);
}

/// Returns the newest form that a program of this CUDA version may get.
void* driver_function(const std::string& name, int version) {
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&unknown_function), &own);
  static void* const library = dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  constexpr int cuda_12 = 12000;
  const bool first_form = name == "cuGetProcAddress" && version < cuda_12;
  for (const char* suffix : {"_v2", ""}) {
    if (void* found = dlsym(library, (first_form ? name : name + suffix).c_str())) return found;
  }
  return reinterpret_cast<void*>(&unknown_function);
}

}  // namespace

ROOFCAST_EXPORT int cuGetProcAddress_v2(const char* name, void** function, int version, std::uint64_t /*flags*/,
                                        int* result) {
  void* found = name == nullptr ? nullptr : driver_function(name, version);  // The loader has its own lock.
  return driver_call([&] { require(found != nullptr), put(function, found), put_if_wanted(result, 0); });
}
ROOFCAST_ALIAS(cudaGetDriverEntryPointByVersion, cuGetProcAddress_v2);
ROOFCAST_ALIAS(cudaGetDriverEntryPointByVersion_ptsz, cuGetProcAddress_v2);

ROOFCAST_EXPORT int cuGetProcAddress(const char* name, void** function, int version, std::uint64_t flags) {
  return cuGetProcAddress_v2(name, function, version, flags, nullptr);
}
ROOFCAST_EXPORT int cudaGetDriverEntryPoint(const char* name, void** function, std::uint64_t flags, int* result) {
  return cuGetProcAddress_v2(name, function, INT32_MAX, flags, result);
}
ROOFCAST_ALIAS(cudaGetDriverEntryPoint_ptsz, cudaGetDriverEntryPoint);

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
