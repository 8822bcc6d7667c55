// With these calls programs allocate, register and free memory at once.
#include <algorithm>

#include "arrays.hpp"
#include "captures.hpp"
#include "forms.hpp"
#include "host_clock.hpp"
#include "memory.hpp"
#include "roofcast/job/host_costs.hpp"

namespace roofcast::runtime {
namespace {

using Kind = Allocation::Kind;

/// The cost by the byte is that of pinning the host's pages, or of releasing them.
void charge_allocation(size_t bytes, double seconds_per_byte = 0) {
  const bool large = bytes >= host_costs::large_page_bytes;
  charge((large ? host_costs::large_allocation_seconds : host_costs::small_allocation_seconds) +
         seconds_per_byte * static_cast<double>(bytes));
}

/// The driver refuses to allocate nothing, where the runtime gives a null pointer.
void allocate_into(Address* address, size_t bytes, Kind kind) {
  put(address, 0), require(bytes > 0 || !call_form.of_driver), refuse_unsafe_call();
  *address = allocate(bytes, kind);
  charge_allocation(bytes);
}

void free_now(Address address, std::initializer_list<Kind> kinds) {
  if (address == 0) return;
  refuse_unsafe_call();
  const Allocation* found = allocation_at(address);
  require(found != nullptr && found->in_use && !found->variable && std::ranges::count(kinds, found->kind) > 0);
  host_waits({});  // Any work may still use the memory.
  charge_allocation(found->bytes, found->on_host() ? host_costs::unpinning_seconds_per_byte : 0);
  release(address);
}

}  // namespace

ROOFCAST_EXPORT int cudaMalloc(Address* address, size_t bytes) {
  return runtime_call([&] { allocate_into(address, bytes, Kind::device); });
}
ROOFCAST_EXPORT int cudaMallocManaged(Address* address, size_t bytes, unsigned flags) {
  constexpr unsigned attach_globally = 1, attach_to_host = 2;
  return runtime_call([&] {
    require(flags == attach_globally || flags == attach_to_host), allocate_into(address, bytes, Kind::managed);
  });
}
ROOFCAST_EXPORT int cudaHostAlloc(Address* address, size_t bytes, unsigned flags) {
  constexpr unsigned all_flags = 7;
  return runtime_call([&] {
    put(address, 0), require(flags <= all_flags), refuse_unsafe_call();
    if (bytes > 0) allocation_at(*address = allocate(bytes, Kind::pinned))->flags = flags;
    charge_allocation(bytes, host_costs::pinning_seconds_per_byte);
  });
}
ROOFCAST_EXPORT int cudaMallocHost(Address* address, size_t bytes) { return cudaHostAlloc(address, bytes, 0); }

ROOFCAST_EXPORT int cudaMallocPitch(Address* address, size_t* pitch, size_t width_bytes, size_t height) {
  return runtime_call([&] {
    require(width_bytes <= INT32_MAX && height <= INT32_MAX, Status::out_of_memory);
    put(pitch, pitch_for(width_bytes));
    allocate_into(address, *pitch * height, Kind::device);
  });
}
ROOFCAST_EXPORT int cudaMalloc3D(Pitched* pitched, Extent extent) {
  return runtime_call([&] {
    put(pitched, Pitched{0, pitch_for(extent.width), extent.width, extent.height});
    size_t bytes = 0;
    require(!__builtin_mul_overflow(pitched->pitch_bytes, extent.height, &bytes) &&
                !__builtin_mul_overflow(bytes, extent.depth, &bytes),
            Status::out_of_memory);
    allocate_into(&pitched->address, bytes, Kind::device);
  });
}

ROOFCAST_EXPORT int cudaFree(Address address) {
  return runtime_call([&] { free_now(address, {Kind::device, Kind::managed}); });
}
ROOFCAST_EXPORT int cudaFreeHost(Address address) {
  return runtime_call([&] { free_now(address, {Kind::pinned}); });
}

ROOFCAST_EXPORT int cudaHostRegister(Address address, size_t bytes, unsigned flags) {
  constexpr unsigned all_flags = 15;
  return runtime_call([&] {
    require(address != 0 && bytes > 0 && flags <= all_flags);
    const Allocation* found = allocation_at(address);
    require(found == nullptr || found->kind == Kind::registered);
    require(!overlaps_allocation(address, bytes), Status::already_registered);
    add_registered(address, bytes).flags = flags;
    charge_allocation(bytes, host_costs::pinning_seconds_per_byte);
  });
}
ROOFCAST_EXPORT int cudaHostUnregister(Address address) {
  return runtime_call([&] {
    const Allocation* found = allocation_at(address);
    require(address != 0), require(found != nullptr, Status::not_registered), require(found->kind == Kind::registered);
    release(address);
  });
}

ROOFCAST_EXPORT int cudaMemGetInfo(size_t* free, size_t* total) {
  return runtime_call([&] { put_if_wanted(free, free_card_bytes()), put_if_wanted(total, card().memory_bytes); });
}

}  // namespace roofcast::runtime
