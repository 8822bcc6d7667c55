// This file has contexts and their settings.
#include "contexts.hpp"

#include <map>

#include "handles.hpp"
#include "memory.hpp"
#include "shared_pages.hpp"
#include "streams.hpp"

namespace roofcast::runtime {

struct Context {
  std::uint64_t id = 0;
  unsigned flags = 0;
  unsigned cache_preference = 0;
  std::map<unsigned, size_t> limits{};
};

namespace {

struct Contexts : Handles<Context> {
  Context* primary = &(take() = {1});
  std::uint64_t last_id = 1;
  int retained = 0;  ///< The program holds the primary context so many times.
  bool held_by_runtime = false;
  bool active = false;
};

/// A thread's stack has no destructor, because calls still come while the thread ends.
thread_local std::array<Context*, 64> context_stack;
thread_local size_t context_depth = 0;

constexpr unsigned map_host_flag = 8, all_context_flags = 0xff;

void push_context(Context* context) {
  require(lasting<Contexts>().live.contains(context), Status::invalid_context);
  require(context_depth < context_stack.size(), Status::out_of_memory);
  context_stack[context_depth++] = context;
}

/// Null stands for the current one.
Context& context_of(Context* handle = nullptr) {
  Context* context = handle != nullptr ? handle : current_context();
  require(lasting<Contexts>().live.contains(context), Status::invalid_context);
  return *context;
}

Context& current_or_primary() { return current_context() != nullptr ? context_of() : *lasting<Contexts>().primary; }

void free_what_is_in(Context& context) {
  host_waits({});
  release_all(&context);
  context = {context.id};
}

void reset_primary() {
  auto& contexts = lasting<Contexts>();
  if (!std::exchange(contexts.active, false)) return;
  contexts.held_by_runtime = false;
  free_what_is_in(*contexts.primary);
  hand_over_pages();
  send(messages::Reset{});
}

size_t initial_limit(unsigned limit) {
  enum : std::uint8_t { stack, printf_buffer, heap, wait_depth, pending_launches, l2_fetch, persisting_l2 };
  constexpr size_t printed_bytes_per_thread = 32;
  const auto attribute = [](Attribute number) { return static_cast<size_t>(card().attributes[number]); };
  require(limit <= persisting_l2);
  require(limit != wait_depth || attribute(major_attribute) < 9, Status::unsupported_limit);
  // An H100 gives these. Its driver sets three of the sixteen ways of L2 aside.
  return std::array<size_t, persisting_l2 + 1>{
      1024,
      attribute(sm_count_attribute) * attribute(sm_threads_attribute) * printed_bytes_per_thread,
      8 << 20,
      2,
      2048,
      64,
      attribute(persisting_l2_attribute) > 0 ? attribute(l2_attribute) / 16 * 3 : 0}[limit];
}

int create_context(Context** handle, unsigned flags, int device) {
  return driver_call([&] {
    auto& contexts = lasting<Contexts>();
    check_device(device), require(handle != nullptr && flags <= all_context_flags);
    push_context(*handle = &(contexts.take() = {++contexts.last_id, flags}));
  });
}

}  // namespace

Context* current_context() { return context_depth > 0 ? context_stack[context_depth - 1] : nullptr; }

void require_context() { context_of(); }

void ensure_context() {
  auto& contexts = lasting<Contexts>();
  if (current_context() == nullptr) push_context(contexts.primary);
  if (current_context() == contexts.primary) contexts.active = contexts.held_by_runtime = true;
}

int cache_preference() {
  return current_context() != nullptr ? static_cast<int>(current_context()->cache_preference) : 0;
}

ROOFCAST_EXPORT int cudaSetDevice(int device) {
  return runtime_query([&] {
    check_device(device);
    context_depth -= context_depth > 0 ? 1 : 0;
    push_context(lasting<Contexts>().primary), ensure_context();
  });
}
ROOFCAST_EXPORT int cudaInitDevice(int device) {
  return runtime_query(
      [&] { check_device(device), lasting<Contexts>().active = lasting<Contexts>().held_by_runtime = true; });
}
ROOFCAST_EXPORT int cudaDeviceReset() {
  return runtime_query([] { reset_primary(); });
}
ROOFCAST_ALIAS(cudaThreadExit, cudaDeviceReset);

ROOFCAST_EXPORT int cuDevicePrimaryCtxRetain(Context** context, int device) {
  return driver_call([&] {
    auto& contexts = lasting<Contexts>();
    check_device(device), put(context, contexts.primary);
    ++contexts.retained, contexts.active = true;
  });
}
ROOFCAST_EXPORT int cuDevicePrimaryCtxRelease_v2(int device) {
  return driver_call([&] {
    auto& contexts = lasting<Contexts>();
    check_device(device), require(contexts.retained > 0, Status::invalid_context);
    if (--contexts.retained == 0 && !contexts.held_by_runtime) reset_primary();
  });
}
ROOFCAST_EXPORT int cuDevicePrimaryCtxGetState(int device, unsigned* flags, int* active) {
  return driver_call([&] {
    check_device(device), put(flags, lasting<Contexts>().primary->flags), put(active, lasting<Contexts>().active);
  });
}
ROOFCAST_EXPORT int cuDevicePrimaryCtxSetFlags_v2(int device, unsigned flags) {
  return driver_call(
      [&] { check_device(device), require(flags <= all_context_flags), lasting<Contexts>().primary->flags = flags; });
}

ROOFCAST_EXPORT int cuCtxCreate_v2(Context** context, unsigned flags, int device) {
  return create_context(context, flags, device);
}
ROOFCAST_EXPORT int cuCtxCreate_v3(Context** context, void* /*affinity*/, int /*count*/, unsigned flags, int device) {
  return create_context(context, flags, device);
}
ROOFCAST_EXPORT int cuCtxCreate_v4(Context** context, void* /*parameters*/, unsigned flags, int device) {
  return create_context(context, flags, device);
}
ROOFCAST_EXPORT int cuCtxDestroy_v2(Context* context) {
  return driver_call([&] {
    require(context != nullptr), require(context != lasting<Contexts>().primary, Status::invalid_context);
    free_what_is_in(context_of(context));
    lasting<Contexts>().give_back(context);
    if (current_context() == context) --context_depth;
  });
}

ROOFCAST_EXPORT int cuCtxGetCurrent(Context** context) {
  return driver_call([&] { put(context, current_context()); });
}
ROOFCAST_EXPORT int cuCtxPushCurrent_v2(Context* context) {
  return driver_call([&] { require(context != nullptr), push_context(context); });
}
ROOFCAST_EXPORT int cuCtxPopCurrent_v2(Context** context) {
  return driver_call([&] {
    require(context_depth > 0, Status::invalid_context), put_if_wanted(context, context_stack[--context_depth]);
  });
}
ROOFCAST_EXPORT int cuCtxSetCurrent(Context* context) {
  return driver_call([&] {
    if (context != nullptr) context_of(context);
    context_depth -= context_depth > 0 ? 1 : 0;
    if (context != nullptr) push_context(context);
  });
}

ROOFCAST_EXPORT int cuCtxGetDevice_v2(int* device, Context* context) {
  return driver_call([&] { context_of(context), put(device, 0); });
}
ROOFCAST_EXPORT int cuCtxGetDevice(int* device) { return cuCtxGetDevice_v2(device, nullptr); }
ROOFCAST_EXPORT int cuCtxGetId(Context* context, std::uint64_t* id) {
  return driver_call([&] { put(id, context_of(context).id); });
}
ROOFCAST_EXPORT int cuCtxGetApiVersion(Context* context, unsigned* version) {
  constexpr unsigned first_with_wide_pointers = 3020;
  return driver_call([&] { context_of(context), put(version, first_with_wide_pointers); });
}
ROOFCAST_EXPORT int cuStreamGetCtx_v2(Stream* stream, Context** context, void** green_context) {
  return driver_call(
      [&] { stream_of(stream), put(context, &current_or_primary()), put_if_wanted(green_context, nullptr); });
}
ROOFCAST_EXPORT int cuStreamGetCtx(Stream* stream, Context** context) {
  return cuStreamGetCtx_v2(stream, context, nullptr);
}

ROOFCAST_EXPORT int cudaSetDeviceFlags(unsigned flags) {
  return runtime_query([&] { require(flags <= all_context_flags), current_or_primary().flags = flags; });
}
/// The runtime always maps the host's memory.
ROOFCAST_EXPORT int cudaGetDeviceFlags(unsigned* flags) {
  return runtime_query([&] { put(flags, current_or_primary().flags | map_host_flag); });
}
ROOFCAST_EXPORT int cuCtxGetFlags(unsigned* flags) {
  return driver_call([&] { put(flags, context_of().flags); });
}

ROOFCAST_EXPORT int cudaDeviceSetCacheConfig(unsigned preference) {
  return runtime_call(
      [&] { require(preference <= last_cache_preference), context_of().cache_preference = preference; });
}
ROOFCAST_EXPORT int cudaDeviceGetCacheConfig(int* preference) {
  return runtime_call([&] { put(preference, cache_preference()); });
}
ROOFCAST_EXPORT int cudaDeviceGetSharedMemConfig(int* banks) {
  constexpr int four_byte_banks = 1;
  return runtime_call([&] { put(banks, four_byte_banks); });
}
ROOFCAST_EXPORT int cudaDeviceSetLimit(unsigned limit, size_t value) {
  return runtime_call([&] { initial_limit(limit), context_of().limits[limit] = value; });
}
ROOFCAST_EXPORT int cudaDeviceGetLimit(size_t* value, unsigned limit) {
  return runtime_call([&] { put(value, context_of().limits.try_emplace(limit, initial_limit(limit)).first->second); });
}
ROOFCAST_ALIAS(cudaThreadSetCacheConfig, cudaDeviceSetCacheConfig);
ROOFCAST_ALIAS(cudaThreadGetCacheConfig, cudaDeviceGetCacheConfig);
ROOFCAST_ALIAS(cudaThreadSetLimit, cudaDeviceSetLimit);
ROOFCAST_ALIAS(cudaThreadGetLimit, cudaDeviceGetLimit);

}  // namespace roofcast::runtime
