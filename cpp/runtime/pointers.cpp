// This file answers what programs ask about pointers and memory pools.
#include <cstring>

#include "shared_pages.hpp"

namespace roofcast::runtime {
namespace {

struct PointerAttributes {
  int type;
  int device;
  Address device_pointer;
  Address host_pointer;
};

enum MemoryType : std::uint8_t { unregistered_type, host_type, device_type, managed_type };

void write_pointer_attribute(void* value, int attribute, Address address, const Allocation& found) {
  enum : std::uint8_t { type = 2, device_pointer, host_pointer, id = 7, managed, ordinal, start = 11, size };
  const auto as_int = [&](int number) { put(static_cast<int*>(value), number); };
  const auto as_address = [&](Address number) { put(static_cast<Address*>(value), number); };
  const bool is_managed = found.kind == Allocation::Kind::managed, known = found.bytes > 0;
  switch (attribute) {
    case type:
      return as_int(!known ? unregistered_type : found.on_host() ? host_type : device_type);
    case device_pointer:
      return as_address(known ? address : 0);
    case host_pointer:
      return as_address(found.on_host() || is_managed ? address : 0);
    case managed:
      return put(static_cast<bool*>(value), is_managed);
    case ordinal:
      return as_int(0);
    case id:
    case start:
      return as_address(found.address);
    case size:
      return as_address(found.bytes);
    default:
      throw Refusal(Status::not_supported);
  }
}

const Allocation& known_allocation(Address address) {
  const Allocation* found = allocation_at(address);
  require(found != nullptr);
  return *found;
}

}  // namespace

ROOFCAST_EXPORT int cudaPointerGetAttributes(PointerAttributes* attributes, Address address) {
  return runtime_call([&] {
    const Allocation* found = allocation_at(address);
    if (found == nullptr) return put(attributes, PointerAttributes{unregistered_type, -2, 0, address});
    const int type = found->on_host()                           ? host_type
                     : found->kind == Allocation::Kind::managed ? managed_type
                                                                : device_type;
    put(attributes, PointerAttributes{type, 0, address, type == device_type ? 0 : address});
  });
}

ROOFCAST_EXPORT int cuPointerGetAttribute(void* value, int attribute, Address address) {
  return driver_call([&] { write_pointer_attribute(value, attribute, address, known_allocation(address)); });
}
ROOFCAST_EXPORT int cuPointerGetAttributes(unsigned count, const int* attributes, void** values, Address address) {
  return driver_call([&] {
    const Allocation* found = allocation_at(address);
    for (unsigned i = 0; i < count; ++i)
      write_pointer_attribute(values[i], attributes[i], address, found != nullptr ? *found : Allocation{});
  });
}

ROOFCAST_EXPORT int cuMemGetAddressRange_v2(Address* start, size_t* bytes, Address address) {
  return driver_call([&] {
    put_if_wanted(start, known_allocation(address).address);
    put_if_wanted(bytes, known_allocation(address).bytes);
  });
}

ROOFCAST_EXPORT int cudaHostGetDevicePointer(Address* on_device, Address address) {
  return runtime_call([&] {
    if (known_allocation(address).kind == Allocation::Kind::pinned) share(*allocation_at(address), true);
    put(on_device, address);
  });
}
ROOFCAST_ALIAS(cuMemHostGetDevicePointer_v2, cudaHostGetDevicePointer);

ROOFCAST_EXPORT int cudaMemPoolCreate(Address* pool) {
  return runtime_call([&] { put(pool, new_handle()); });
}
ROOFCAST_ALIAS(cudaDeviceGetDefaultMemPool, cudaMemPoolCreate);
ROOFCAST_ALIAS(cudaDeviceGetMemPool, cudaMemPoolCreate);
ROOFCAST_ALIAS(cuMemPoolCreate, cudaMemPoolCreate);
ROOFCAST_ALIAS(cuDeviceGetDefaultMemPool, cudaMemPoolCreate);
ROOFCAST_ALIAS(cuDeviceGetMemPool, cudaMemPoolCreate);

/// A pool keeps nothing, so its sizes are 0.
ROOFCAST_EXPORT int cudaMemPoolGetAttribute(Address /*pool*/, int attribute, void* value) {
  constexpr int first_size_attribute = 4;
  return runtime_call([&] { std::memset(value, 0, attribute < first_size_attribute ? sizeof(int) : sizeof(size_t)); });
}
ROOFCAST_ALIAS(cuMemPoolGetAttribute, cudaMemPoolGetAttribute);

}  // namespace roofcast::runtime
