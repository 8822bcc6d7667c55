// This file has memory that is allocated and freed in a stream's order: from pools, and by the nodes of graphs.
#include <algorithm>
#include <cstring>

#include "captures.hpp"
#include "handles.hpp"
#include "memory.hpp"
#include "node_parameters.hpp"

namespace roofcast::runtime {

/// What a pool holds back unused is reported, but left to other allocations, as the driver does when it runs short.
struct Pool {
  /// This is cudaMemPoolAttr. The first three are switches for kinds of reuse.
  enum Figure : std::uint8_t { threshold = 4, reserved, most_reserved, used, most_used };

  std::array<std::uint64_t, most_used + 1> figures{0, 1, 1, 1};
  Allocation::Kind kind = Allocation::Kind::device;
  size_t max_bytes = 0;
};

namespace {

struct Pools : Handles<Pool> {
  Pool* standard = &take();
  Pool* current = standard;
  Pool of_graphs;
};

/// This is cudaMemPoolProps.
struct PoolProperties {
  int allocation_type, handle_types, location_type, location;
  void* security;
  size_t max_bytes;
  std::array<char, 56> reserved;
};

struct AllocationParameters {
  PoolProperties pool;
  const void* access;
  size_t access_count, bytes;
  Address address;
};

constexpr int pinned_allocations = 1, on_device = 1;

/// A pool grows by chunks, and keeps unused ones up to `kept_bytes`.
void trim(Pool& pool, size_t kept_bytes) {
  constexpr std::int64_t chunk_bytes = 32 << 20;
  auto& figures = pool.figures;
  const size_t needed_bytes = round_up(static_cast<std::int64_t>(figures[Pool::used]), chunk_bytes);
  figures[Pool::reserved] = std::max<size_t>(needed_bytes, std::min<size_t>(figures[Pool::reserved], kept_bytes));
  figures[Pool::most_reserved] = std::max(figures[Pool::most_reserved], figures[Pool::reserved]);
}

Pool& pool_of(Pool* handle) { return require(lasting<Pools>().live.contains(handle)), *handle; }

void set_figure(Pool& pool, unsigned figure, const void* value) {
  require(figure >= 1 && figure <= Pool::most_used && figure != Pool::reserved && figure != Pool::used);
  if (figure < Pool::threshold) return put(&pool.figures[figure], given<int>(value) != 0);
  if (figure == Pool::threshold) return put(&pool.figures[figure], given<std::uint64_t>(value));
  require(given<std::uint64_t>(value) == 0);
  pool.figures[figure] = pool.figures[figure - 1];
}

Pool::Figure figure_of_graphs(unsigned attribute) {
  require(attribute < 4);
  return std::array{Pool::used, Pool::most_used, Pool::reserved, Pool::most_reserved}[attribute];
}

/// A graph's allocation has one address at every launch. Each of its nodes holds on to that.
struct MemoryWork {
  Address address = 0;
  size_t bytes = 0;
  bool allocates = false;
  std::shared_ptr<void> hold{};

  void operator()(const messages::Queue& /*queue*/) const {
    if (Allocation* allocation = allocation_at(address)) set_in_use(*allocation, allocates);
  }
};

using Holds = std::map<Address, std::weak_ptr<void>>;

/// Memory that is still in use when its graphs are gone is the program's to free.
void let_go(void* start) {
  lasting<Holds>().erase(address_of(start));
  Allocation& allocation = *allocation_at(address_of(start));
  allocation.of_graph = false;
  if (!allocation.in_use) release(allocation.address);
}

MemoryWork new_graph_memory(size_t bytes) {
  Allocation& allocation = reserve(bytes, Allocation::Kind::device);
  allocation.pool = &lasting<Pools>().of_graphs, allocation.of_graph = true;
  const std::shared_ptr<void> hold(pointer_to(allocation.address), let_go);
  lasting<Holds>()[allocation.address] = hold;
  return {allocation.address, bytes, true, hold};
}

/// What a stream has freed, it can have again for the same size.
Address allocate_in_capture(Stream& stream, size_t bytes) {
  const auto freed = stream.capture->freed[&stream].extract(bytes);
  MemoryWork work = freed.empty() ? new_graph_memory(bytes) : *freed.mapped().target<MemoryWork>();
  work.allocates = true;
  capture_work(stream, work, allocation_node);
  return work.address;
}

void allocate_in_order(Address* address, size_t bytes, Pool& pool, Stream& stream) {
  put(address, 0);
  if (bytes == 0) return;
  if (is_captured(stream)) return put(address, allocate_in_capture(stream, bytes));
  require(pool.max_bytes == 0 || bytes <= pool.max_bytes - pool.figures[Pool::used], Status::out_of_memory);
  if (pool.kind == Allocation::Kind::device && bytes > free_card_bytes()) count_use(pool.kind, bytes, true);
  Allocation& allocation = reserve(bytes, pool.kind);
  allocation.pool = &pool;
  set_in_use(allocation, true);
  *address = allocation.address;
}

}  // namespace

void count_in_pool(Pool& pool, size_t bytes, bool taken) {
  pool.figures[Pool::used] += taken ? bytes : -bytes;
  pool.figures[Pool::most_used] = std::max(pool.figures[Pool::most_used], pool.figures[Pool::used]);
  trim(pool, taken || &pool == &lasting<Pools>().of_graphs ? SIZE_MAX : pool.figures[Pool::threshold]);
}

Work allocating_in_graph(void* parameters) {
  require(given<AllocationParameters>(parameters).bytes > 0);
  auto& own = *static_cast<AllocationParameters*>(parameters);
  MemoryWork work = new_graph_memory(own.bytes);
  own.address = work.address;
  return work;
}

Work freeing_in_graph(Address address) {
  const Allocation* allocation = allocation_at(address);
  require(allocation != nullptr && allocation->address == address && allocation->pool == &lasting<Pools>().of_graphs);
  return MemoryWork{address, allocation->bytes, false, lasting<Holds>()[address].lock()};
}

void write_memory_parameters(const Node& node, void* parameters) {
  const auto& work = given<MemoryWork>(node.work.target<MemoryWork>());
  if (!work.allocates) return put(static_cast<Address*>(parameters), work.address);
  put(static_cast<AllocationParameters*>(parameters),
      AllocationParameters{{pinned_allocations, 0, on_device}, nullptr, 0, work.bytes, work.address});
}

ROOFCAST_EXPORT int cudaMallocAsync(Address* address, size_t bytes, Stream* stream) {
  return runtime_call([&] { allocate_in_order(address, bytes, *lasting<Pools>().current, stream_of(stream)); });
}
ROOFCAST_EXPORT int cudaMallocFromPoolAsync(Address* address, size_t bytes, Pool* pool, Stream* stream) {
  return runtime_call([&] { allocate_in_order(address, bytes, pool_of(pool), stream_of(stream)); });
}
ROOFCAST_EXPORT int cudaFreeAsync(Address address, Stream* handle) {
  return runtime_call([&] {
    Stream& stream = stream_of(handle);
    if (address == 0) return;
    const Allocation* found = allocation_at(address);
    require(found != nullptr && !found->variable &&
            (found->pool != nullptr || found->kind == Allocation::Kind::device));
    if (!is_captured(stream)) return require(found->in_use), release(address);
    const Work work = freeing_in_graph(address);
    capture_work(stream, work, free_node);
    if (found->of_graph) stream.capture->freed[&stream].emplace(found->bytes, work);
  });
}

ROOFCAST_EXPORT int cudaMemPoolCreate(Pool** pool, const void* properties) {
  return runtime_call([&] {
    const auto& own = given<PoolProperties>(properties);
    require(pool != nullptr && own.allocation_type != 0 && (own.location_type != on_device || own.location == 0));
    const auto kind = own.allocation_type != pinned_allocations ? Allocation::Kind::managed
                      : own.location_type == on_device          ? Allocation::Kind::device
                                                                : Allocation::Kind::pinned;
    *pool = &(lasting<Pools>().take() = {.kind = kind, .max_bytes = own.max_bytes});
  });
}
/// Its allocations may outlive it, so its place is never used again.
ROOFCAST_EXPORT int cudaMemPoolDestroy(Pool* pool) {
  return runtime_call([&] {
    auto& pools = lasting<Pools>();
    require(&pool_of(pool) != pools.standard), pools.live.erase(pool);
    if (pools.current == pool) pools.current = pools.standard;
  });
}
ROOFCAST_EXPORT int cudaDeviceGetDefaultMemPool(Pool** pool, int device) {
  return runtime_call([&] { check_device(device), put(pool, lasting<Pools>().standard); });
}
ROOFCAST_EXPORT int cudaDeviceGetMemPool(Pool** pool, int device) {
  return runtime_call([&] { check_device(device), put(pool, lasting<Pools>().current); });
}
ROOFCAST_EXPORT int cudaDeviceSetMemPool(int device, Pool* pool) {
  return runtime_call([&] { check_device(device), lasting<Pools>().current = &pool_of(pool); });
}

ROOFCAST_EXPORT int cudaMemPoolGetAttribute(Pool* pool, unsigned figure, void* value) {
  return runtime_call([&] {
    require(figure >= 1 && figure <= Pool::most_used);
    const std::uint64_t number = pool_of(pool).figures[figure];
    figure < Pool::threshold ? put(static_cast<int*>(value), number) : put(static_cast<std::uint64_t*>(value), number);
  });
}
ROOFCAST_EXPORT int cudaMemPoolSetAttribute(Pool* pool, unsigned figure, const void* value) {
  return runtime_call([&] { set_figure(pool_of(pool), figure, value); });
}
ROOFCAST_EXPORT int cudaMemPoolTrimTo(Pool* pool, size_t kept_bytes) {
  return runtime_call([&] { trim(pool_of(pool), kept_bytes); });
}
ROOFCAST_EXPORT int cudaMemPoolGetAccess(int* access, Pool* pool) {
  constexpr int read_and_write = 3;
  return runtime_call([&] { pool_of(pool), put(access, read_and_write); });
}

ROOFCAST_EXPORT int cudaDeviceGetGraphMemAttribute(int device, unsigned attribute, std::uint64_t* value) {
  return runtime_call(
      [&] { check_device(device), put(value, lasting<Pools>().of_graphs.figures[figure_of_graphs(attribute)]); });
}
ROOFCAST_EXPORT int cudaDeviceSetGraphMemAttribute(int device, unsigned attribute, const void* value) {
  return runtime_call(
      [&] { check_device(device), set_figure(lasting<Pools>().of_graphs, figure_of_graphs(attribute), value); });
}
ROOFCAST_EXPORT int cudaDeviceGraphMemTrim(int device) {
  return runtime_call([&] { check_device(device), trim(lasting<Pools>().of_graphs, 0); });
}

}  // namespace roofcast::runtime
