#include "memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstring>
#include <map>
#include <string>

#include "free_space.hpp"
#include "shared_pages.hpp"

namespace roofcast::runtime {
namespace {

using Kind = Allocation::Kind;

struct Arena {
  Arena()
      : begin(card().first_address), next_handle(begin + messages::address_space_bytes - messages::handle_space_bytes) {
    const size_t bytes = next_handle - begin;
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void* mapped = mmap(pointer_to(begin), bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (mapped != pointer_to(begin)) {
      if (mapped != MAP_FAILED) munmap(mapped, bytes);
      rlimit limit{};
      getrlimit(RLIMIT_AS, &limit);
      send(messages::Remark{messages::Remark::Kind::no_address_space}, {},
           limit.rlim_cur == RLIM_INFINITY ? "" : std::to_string(limit.rlim_cur));
      throw Refusal(Status::out_of_memory);
    }
    madvise(mapped, bytes, MADV_DONTDUMP);
    gaps.give_back(begin, bytes);
  }

  Address begin;
  Address next_handle;
  FreeSpace gaps;
  std::map<Address, Allocation> allocations;
  size_t used_bytes = 0;
  size_t managed_bytes = 0;  ///< This may exceed the card's memory.
};

/// An allocation has a gap behind it, so that a pointer to its end belongs to no other.
/// What the host can reach has pages of its own.
size_t room_for(size_t bytes, Kind kind) {
  return kind == Kind::device ? pitch_for(bytes + 1) : whole_pages(bytes + 1);
}

void count_use(Kind kind, size_t bytes, bool taken) {
  auto& arena = lasting<Arena>();
  const bool on_card = kind == Kind::device;
  const size_t room = on_card ? card().usable_bytes - arena.used_bytes : messages::address_space_bytes / 4;
  const bool granted = !taken || bytes <= room;
  if (on_card || kind == Kind::managed) {
    size_t& used = on_card ? arena.used_bytes : arena.managed_bytes;
    if (granted) used = taken ? used + bytes : used - bytes;
    const messages::MemoryRequest request{static_cast<std::int64_t>(std::min<size_t>(bytes, INT64_MAX)), granted,
                                          static_cast<std::int64_t>(arena.used_bytes),
                                          static_cast<std::int64_t>(arena.managed_bytes)};
    if (taken) send(request);
  }
  require(granted, Status::out_of_memory);
}

void add_allocation(Address address, size_t bytes, Kind kind, int module = -1, std::string_view symbol = {}) {
  Allocation& added = lasting<Arena>().allocations[address] = {address, bytes, kind, module >= 0};
  if (kind == Kind::managed) share(added, false);
  send(messages::Allocation{address, static_cast<std::int64_t>(bytes), added.on_host(), module, added.shared}, {},
       symbol);
}

int allocation_call(Address* address, size_t bytes, Kind kind) {
  return runtime_call([&] { put(address, 0), put(address, allocate(bytes, kind)); });
}

}  // namespace

Address allocate(size_t bytes, Kind kind, int module, std::string_view symbol) {
  constexpr size_t large_page_bytes = 2 << 20;
  auto& arena = lasting<Arena>();
  if (bytes == 0) return 0;
  count_use(kind, bytes, true);
  const auto address =
      arena.gaps.take(room_for(bytes, kind), bytes < large_page_bytes ? room_for(1, kind) : large_page_bytes);
  if (!address) {
    count_use(kind, bytes, false);
    throw Refusal(Status::out_of_memory);
  }
  add_allocation(*address, bytes, kind, module, symbol);
  return *address;
}

void add_variable(Address address, size_t bytes) {
  lasting<Arena>().allocations[address] = {address, bytes, Kind::device, true};
}

void release(Address address) {
  auto& arena = lasting<Arena>();
  if (address == 0) return;
  fetch_registered_memory();
  const auto node = arena.allocations.extract(address);
  require(!node.empty());
  const Allocation& freed = node.mapped();
  send(messages::Allocation{address});
  count_use(freed.kind, freed.bytes, false);
  stop_sharing(freed);
  if (freed.kind == Kind::registered) return;
  if (freed.kind == Kind::pinned) madvise(pointer_to(address), whole_pages(freed.bytes), MADV_DONTNEED);
  arena.gaps.give_back(address, room_for(freed.bytes, freed.kind));
}

void release_all() {
  auto& allocations = lasting<Arena>().allocations;
  for (auto next = allocations.begin(); next != allocations.end();) {
    const Allocation& allocation = next++->second;
    if (!allocation.variable && allocation.kind != Kind::reserved) release(allocation.address);
  }
}

Allocation* allocation_at(Address address) {
  auto& allocations = lasting<Arena>().allocations;
  auto found = allocations.upper_bound(address);
  if (found == allocations.begin()) return nullptr;
  --found;
  return address - found->first < found->second.bytes ? &found->second : nullptr;
}

size_t whole_pages(size_t bytes) { return round_up(static_cast<std::int64_t>(bytes), getpagesize()); }

Address new_handle() { return ++lasting<Arena>().next_handle; }

size_t pitch_for(size_t width_bytes) {
  return (width_bytes + allocation_alignment_bytes - 1) & ~(allocation_alignment_bytes - 1);
}

ROOFCAST_EXPORT int cudaMalloc(Address* address, size_t bytes) { return allocation_call(address, bytes, Kind::device); }
ROOFCAST_ALIAS(cuMemAlloc_v2, cudaMalloc);
ROOFCAST_ALIAS(cuMemAllocAsync, cudaMalloc);
ROOFCAST_ALIAS(cuMemAllocFromPoolAsync, cudaMalloc);
ROOFCAST_ALIAS(cudaMallocAsync, cudaMalloc);
ROOFCAST_ALIAS(cudaMallocAsync_ptsz, cudaMalloc);
ROOFCAST_ALIAS(cudaMallocFromPoolAsync, cudaMalloc);
ROOFCAST_ALIAS(cudaMallocFromPoolAsync_ptsz, cudaMalloc);

ROOFCAST_EXPORT int cudaMallocManaged(Address* address, size_t bytes) {
  return allocation_call(address, bytes, Kind::managed);
}
ROOFCAST_ALIAS(cuMemAllocManaged, cudaMallocManaged);

ROOFCAST_EXPORT int cudaHostAlloc(Address* address, size_t bytes) {
  return allocation_call(address, bytes, Kind::pinned);
}
ROOFCAST_ALIAS(cudaMallocHost, cudaHostAlloc);
ROOFCAST_ALIAS(cuMemHostAlloc, cudaHostAlloc);
ROOFCAST_ALIAS(cuMemAllocHost_v2, cudaHostAlloc);

ROOFCAST_EXPORT int cudaMallocPitch(Address* address, size_t* pitch, size_t width_bytes, size_t height) {
  return runtime_call([&] {
    require(width_bytes <= INT32_MAX && height <= INT32_MAX, Status::out_of_memory);
    put(pitch, pitch_for(width_bytes));
    put(address, allocate(*pitch * height, Kind::device));
  });
}
ROOFCAST_ALIAS(cuMemAllocPitch_v2, cudaMallocPitch);

ROOFCAST_EXPORT int cudaHostRegister(Address address, size_t bytes) {
  return runtime_call([&] {
    require(address != 0 && bytes > 0 && allocation_at(address) == nullptr);
    add_allocation(address, bytes, Kind::registered);
  });
}
ROOFCAST_ALIAS(cuMemHostRegister_v2, cudaHostRegister);

ROOFCAST_EXPORT int cudaMemGetInfo(size_t* free, size_t* total) {
  return runtime_call([&] {
    put_if_wanted(free, card().usable_bytes - lasting<Arena>().used_bytes);
    put_if_wanted(total, card().memory_bytes);
  });
}
ROOFCAST_ALIAS(cuMemGetInfo_v2, cudaMemGetInfo);

// Virtual memory management: the reserved range holds the data, and a physical allocation is only its size.
ROOFCAST_EXPORT int cuMemAddressReserve(Address* address, size_t bytes) {
  return allocation_call(address, bytes, Kind::reserved);
}
ROOFCAST_EXPORT int cuMemCreate(size_t** handle, size_t bytes) {
  return driver_call([&] { count_use(Kind::device, bytes, true), put(handle, new size_t(bytes)); });
}
ROOFCAST_EXPORT int cuMemRelease(size_t* handle) {
  return driver_call([&] { require(handle != nullptr), count_use(Kind::device, *handle, false), delete handle; });
}
ROOFCAST_EXPORT int cuMemGetAllocationGranularity(size_t* bytes) {
  return driver_call([&] { put(bytes, 2 << 20); });
}

}  // namespace roofcast::runtime
