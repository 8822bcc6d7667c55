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
  size_t padding_bytes = 0;  ///< Allocations take this much beyond what they asked for.
  size_t managed_bytes = 0;  ///< This may exceed the card's memory.
};

/// An allocation has a gap behind it, so that a pointer to its end belongs to no other.
/// What the host can reach has pages of its own.
size_t room_for(size_t bytes, Kind kind) {
  return kind == Kind::device ? pitch_for(bytes + 1) : whole_pages(bytes + 1);
}

/// The driver gives more than half a large page whole pages. Pools pack their allocations.
size_t padding_of(const Allocation& allocation) {
  if (allocation.kind != Kind::device) return 0;
  const bool has_pages = allocation.bytes > large_page_bytes / 2 && allocation.pool == nullptr;
  return -allocation.bytes % (has_pages ? large_page_bytes : allocation_alignment_bytes);
}

Allocation& add_allocation(Address address, size_t bytes, Kind kind, int module = -1, std::string_view symbol = {}) {
  Allocation& added =
      lasting<Arena>().allocations[address] = {address, bytes, kind, module >= 0, false, current_context()};
  if (kind == Kind::managed) share(added, false);
  if (kind == Kind::reserved) return added;  // The recorder hears of it as it is mapped.
  send(messages::Allocation{address, static_cast<std::int64_t>(bytes), added.on_host(), module, added.shared}, {},
       symbol);
  return added;
}

}  // namespace

size_t free_card_bytes() {
  const auto& arena = lasting<Arena>();
  return card().usable_bytes - std::min<size_t>(arena.used_bytes + arena.padding_bytes, card().usable_bytes);
}

void count_use(Kind kind, size_t bytes, bool taken, size_t padding_bytes) {
  auto& arena = lasting<Arena>();
  const bool on_card = kind == Kind::device;
  const size_t room = on_card ? free_card_bytes() : messages::address_space_bytes / (kind == Kind::reserved ? 1 : 4);
  const bool granted = !taken || bytes <= room;
  if (on_card || kind == Kind::managed) {
    size_t& used = on_card ? arena.used_bytes : arena.managed_bytes;
    if (granted) used += taken ? bytes : -bytes, arena.padding_bytes += taken ? padding_bytes : -padding_bytes;
    const messages::MemoryRequest request{static_cast<std::int64_t>(std::min<size_t>(bytes, INT64_MAX)), granted,
                                          static_cast<std::int64_t>(arena.used_bytes),
                                          static_cast<std::int64_t>(arena.managed_bytes)};
    if (taken) send(request);
  }
  require(granted, Status::out_of_memory);
}

void set_in_use(Allocation& allocation, bool in_use) {
  if (allocation.in_use == in_use) return;
  count_use(allocation.kind, allocation.bytes, in_use, padding_of(allocation));
  if (allocation.pool != nullptr) count_in_pool(*allocation.pool, allocation.bytes, in_use);
  allocation.in_use = in_use;
}

Allocation& reserve(size_t bytes, Kind kind, size_t alignment_bytes, int module, std::string_view symbol) {
  // The recorder hears of a request that can never be granted, and so can tell the user.
  if (bytes > messages::address_space_bytes / 4 || (kind == Kind::device && bytes > card().usable_bytes))
    count_use(kind, bytes, true);
  alignment_bytes = std::max(alignment_bytes, bytes < large_page_bytes ? room_for(1, kind) : large_page_bytes);
  const auto address = lasting<Arena>().gaps.take(room_for(bytes, kind), alignment_bytes);
  require(address.has_value(), Status::out_of_memory);
  Allocation& added = add_allocation(*address, bytes, kind, module, symbol);
  added.in_use = false;
  return added;
}

Address allocate(size_t bytes, Kind kind, int module, std::string_view symbol) {
  if (bytes == 0) return 0;
  if (kind == Kind::device && bytes > free_card_bytes()) count_use(kind, bytes, true);
  Allocation& added = reserve(bytes, kind, 0, module, symbol);
  set_in_use(added, true);
  return added.address;
}

Allocation& add_registered(Address address, size_t bytes) { return add_allocation(address, bytes, Kind::registered); }

void add_variable(Address address, size_t bytes) {
  lasting<Arena>().allocations[address] = {address, bytes, Kind::device, true};
}

void release(Address address) {
  auto& arena = lasting<Arena>();
  if (address == 0) return;
  fetch_registered_memory();
  const auto found = arena.allocations.find(address);
  require(found != arena.allocations.end());
  set_in_use(found->second, false);
  if (found->second.of_graph) return;
  const auto node = arena.allocations.extract(found);
  const Allocation& freed = node.mapped();
  send(messages::Allocation{address});
  stop_sharing(freed);
  if (freed.kind == Kind::registered) return;
  if (freed.kind == Kind::pinned) madvise(pointer_to(address), whole_pages(freed.bytes), MADV_DONTNEED);
  arena.gaps.give_back(address, room_for(freed.bytes, freed.kind));
}

void release_all(const Context* context) {
  auto& allocations = lasting<Arena>().allocations;
  for (auto next = allocations.begin(); next != allocations.end();) {
    const Allocation& allocation = next++->second;
    if (allocation.context == context && !allocation.variable && allocation.kind != Kind::reserved)
      release(allocation.address);
  }
}

Allocation* allocation_at(Address address) {
  auto& allocations = lasting<Arena>().allocations;
  auto found = allocations.upper_bound(address);
  if (found == allocations.begin()) return nullptr;
  --found;
  return address - found->first < found->second.bytes ? &found->second : nullptr;
}

bool overlaps_allocation(Address address, size_t bytes) {
  const auto& allocations = lasting<Arena>().allocations;
  return allocation_at(address) != nullptr ||
         allocations.lower_bound(address) != allocations.lower_bound(address + bytes);
}

size_t whole_pages(size_t bytes) { return round_up(static_cast<std::int64_t>(bytes), getpagesize()); }

Address new_handle() { return ++lasting<Arena>().next_handle; }

size_t pitch_for(size_t width_bytes) {
  return (width_bytes + allocation_alignment_bytes - 1) & ~(allocation_alignment_bytes - 1);
}

}  // namespace roofcast::runtime
