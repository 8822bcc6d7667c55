// This file has virtual memory management. A reserved range holds the values of what is mapped into it.
#include <cstring>
#include <map>
#include <memory>

#include "memory.hpp"

namespace roofcast::runtime {
namespace {

using Kind = Allocation::Kind;

/// This is CUmemAllocationProp.
struct PhysicalProperties {
  int allocation_type, handle_types, location_type, location;
  void* security;
  std::uint64_t flags;
};

/// It takes the card's memory until its handles are released and its mappings are gone.
struct Physical {
  size_t bytes = 0;
  PhysicalProperties properties{};
  int handles = 1;
  int mappings = 0;
  Address values = 0;  ///< They are where it was last mapped, or while it is not mapped in a range of their own.

  [[nodiscard]] Kind kind() const { return properties.location_type == 1 ? Kind::device : Kind::pinned; }
};

struct Mapping {
  Physical* physical = nullptr;
  size_t bytes = 0;
  int access = 0;
};

struct Mappings {
  std::map<const Physical*, std::unique_ptr<Physical>> physical;
  std::map<Address, Mapping> ranges;
};

Physical& physical_of(const void* handle) {
  const auto found = lasting<Mappings>().physical.find(static_cast<const Physical*>(handle));
  require(found != lasting<Mappings>().physical.end() && found->second->handles > 0);
  return *found->second;
}

void check_pages(Address address, size_t bytes) { require(bytes > 0 && (address | bytes) % large_page_bytes == 0); }

auto mapping_at(Address address) {
  auto& ranges = lasting<Mappings>().ranges;
  auto found = ranges.upper_bound(address);
  require(found != ranges.begin());
  --found;
  require(address - found->first < found->second.bytes);
  return found;
}

bool has_mappings(Address address, size_t bytes) {
  const auto& ranges = lasting<Mappings>().ranges;
  const auto next = ranges.lower_bound(address + bytes);
  return next != ranges.begin() && std::prev(next)->first + std::prev(next)->second.bytes > address;
}

/// A range may be far larger than the card, so the recorder knows it only as far as it has been mapped.
void reach(Address address, size_t bytes) {
  Allocation& range = *allocation_at(address);
  if (address + bytes - range.address <= range.reached_bytes) return;
  range.reached_bytes = address + bytes - range.address;
  send(messages::Allocation{range.address, static_cast<std::int64_t>(range.reached_bytes)});
}

void move_values_of(Physical& physical, Address to) {
  reach(to, physical.bytes);
  const auto bytes = static_cast<std::int64_t>(physical.bytes);
  if (physical.values != 0) send(messages::Copy{{to, bytes, 1, bytes}, {physical.values, bytes, 1, bytes}});
  physical.values = to;
}

void end_if_unused(Physical& physical) {
  if (physical.handles > 0 || physical.mappings > 0) return;
  count_use(physical.kind(), physical.bytes, false);
  lasting<Mappings>().physical.erase(&physical);
}

}  // namespace

ROOFCAST_EXPORT int cuMemGetAllocationGranularity(size_t* bytes) {
  return driver_call([&] { put(bytes, large_page_bytes); });
}

/// The address that the program would like is only a hint.
ROOFCAST_EXPORT int cuMemAddressReserve(Address* address, size_t bytes, size_t alignment_bytes) {
  return driver_call([&] {
    check_pages(0, bytes), require(address != nullptr && (alignment_bytes & (alignment_bytes - 1)) == 0);
    *address = reserve(bytes, Kind::reserved, alignment_bytes).address;
  });
}
ROOFCAST_EXPORT int cuMemAddressFree(Address address, size_t bytes) {
  return driver_call([&] {
    const Allocation* range = allocation_at(address);
    require(range != nullptr && range->kind == Kind::reserved && range->bytes == bytes &&
            !has_mappings(address, bytes));
    release(address);
  });
}

ROOFCAST_EXPORT int cuMemCreate(void** handle, size_t bytes, const void* properties) {
  return driver_call([&] {
    auto physical = std::make_unique<Physical>(Physical{bytes, given<PhysicalProperties>(properties)});
    check_pages(0, bytes), require(handle != nullptr);
    if (physical->kind() == Kind::device) check_device(physical->properties.location);
    count_use(physical->kind(), bytes, true);
    *handle = physical.get();
    lasting<Mappings>().physical[static_cast<Physical*>(*handle)] = std::move(physical);
  });
}
ROOFCAST_EXPORT int cuMemRelease(const void* handle) {
  return driver_call([&] {
    Physical& physical = physical_of(handle);
    if (--physical.handles == 0 && physical.mappings == 0) release(physical.values);
    end_if_unused(physical);
  });
}
ROOFCAST_EXPORT int cuMemRetainAllocationHandle(void** handle, Address address) {
  return driver_call(
      [&] { put(handle, mapping_at(address)->second.physical), ++mapping_at(address)->second.physical->handles; });
}
ROOFCAST_EXPORT int cuMemGetAllocationPropertiesFromHandle(void* properties, const void* handle) {
  return driver_call([&] { put(static_cast<PhysicalProperties*>(properties), physical_of(handle).properties); });
}

ROOFCAST_EXPORT int cuMemMap(Address address, size_t bytes, size_t offset, const void* handle) {
  return driver_call([&] {
    Physical& physical = physical_of(handle);
    const Allocation* range = allocation_at(address);
    check_pages(address, bytes), require(offset == 0 && bytes == physical.bytes, Status::not_supported);
    require(range != nullptr && range->kind == Kind::reserved && bytes <= range->address + range->bytes - address);
    require(!has_mappings(address, bytes));
    const Address earlier = physical.values;
    move_values_of(physical, address);
    if (physical.mappings++ == 0) release(earlier);
    lasting<Mappings>().ranges[address] = {&physical, bytes};
  });
}
ROOFCAST_EXPORT int cuMemUnmap(Address address, size_t bytes) {
  return driver_call([&] {
    auto& ranges = lasting<Mappings>().ranges;
    check_pages(address, bytes), require(mapping_at(address)->first == address);
    for (auto next = ranges.find(address); next != ranges.end() && next->first < address + bytes;) {
      Physical& physical = *next->second.physical;
      next = ranges.erase(next);
      if (--physical.mappings == 0 && physical.handles > 0)
        move_values_of(physical, reserve(physical.bytes, Kind::reserved).address);
      end_if_unused(physical);
    }
  });
}

ROOFCAST_EXPORT int cuMemSetAccess(Address address, size_t bytes, const void* descriptions, size_t count) {
  struct Access {
    int location_type, location, flags;
  };
  return driver_call([&] {
    require(count > 0);
    for (Address at = address; at < address + bytes; at = mapping_at(at)->first + mapping_at(at)->second.bytes)
      mapping_at(at)->second.access = given<Access>(descriptions).flags;
  });
}
ROOFCAST_EXPORT int cuMemGetAccess(std::uint64_t* flags, const void* /*location*/, Address address) {
  return driver_call([&] { put(flags, mapping_at(address)->second.access); });
}

}  // namespace roofcast::runtime
