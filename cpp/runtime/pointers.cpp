// This file answers what programs ask about pointers.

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
  enum : std::uint8_t {
    context = 1,
    type,
    device_pointer,
    host_pointer,
    synchronous = 6,
    id,
    managed,
    ordinal,
    shareable,
    start,
    size,
    mapped,
    handle_types,
    rdma,
    access,
    pool,
    mapping_size,
    mapping_start,
    block_id
  };
  constexpr int read_and_write = 3, no_device = -2;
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
    case context:
      return as_address(address_of(found.context));
    case managed:
      return as_int(is_managed ? 1 : 0);
    case ordinal:
      return as_int(known ? 0 : no_device);
    case mapped:
      return put(static_cast<bool*>(value), known);
    case synchronous:
    case shareable:
    case rdma:
      return put(static_cast<bool*>(value), false);
    case handle_types:
      return as_int(0);
    case access:
      return as_int(known ? read_and_write : 0);
    case pool:
      return as_address(address_of(found.pool));
    case id:
    case start:
    case mapping_start:
    case block_id:
      return as_address(found.address);
    case size:
    case mapping_size:
      return as_address(found.bytes);
    default:
      throw Refusal(Status::invalid_value);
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
    require(allocation_at(address) != nullptr, Status::not_found);
    put_if_wanted(start, known_allocation(address).address);
    put_if_wanted(bytes, known_allocation(address).bytes);
  });
}

ROOFCAST_EXPORT int cudaHostGetDevicePointer(Address* on_device, Address address) {
  return runtime_call([&] {
    require(known_allocation(address).kind != Allocation::Kind::device);
    if (known_allocation(address).kind == Allocation::Kind::pinned) share(*allocation_at(address), true);
    put(on_device, address);
  });
}

ROOFCAST_EXPORT int cudaHostGetFlags(unsigned* flags, Address address) {
  constexpr unsigned mapped_flag = 2;  // The card reaches all pinned memory.
  return runtime_call(
      [&] { require(known_allocation(address).on_host()), put(flags, known_allocation(address).flags | mapped_flag); });
}

}  // namespace roofcast::runtime
