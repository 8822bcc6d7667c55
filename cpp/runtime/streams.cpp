#include "streams.hpp"

#include <cstdio>

#include "handles.hpp"
#include "shared_pages.hpp"

namespace roofcast::runtime {
namespace {

struct Streams : Handles<Stream> {
  Stream legacy{{messages::default_stream}};
  bool may_have_printed = false;
};

}  // namespace

void expect_printing() { lasting<Streams>().may_have_printed = true; }

void host_waits(const messages::Wait& wait) {
  send(wait);
  fetch_registered_memory();
  if (!std::exchange(lasting<Streams>().may_have_printed, false)) return;
  std::string text(ask(messages::Printed{}), '\0');
  receive(text.data(), text.size());
  if (!text.empty()) std::fwrite(text.data(), 1, text.size(), stdout), std::fflush(stdout);
}

Stream& stream_of(Stream* handle) {
  constexpr Address per_thread_handle = 2;
  auto& streams = lasting<Streams>();
  return address_of(handle) <= per_thread_handle ? streams.legacy : streams.at(handle);
}

void submit(Stream* stream, const Work& work, NodeType type) {
  const Stream& own = stream_of(stream);
  if (own.capture == nullptr) return work(own.queue);
  own.capture->nodes.push_back({work, type});
}

void wait_for(Stream* stream) {
  require(stream_of(stream).capture == nullptr, Status::capture_unsupported);
  host_waits({.stream = stream_of(stream).queue.stream});
}

void end_capture(const Graph* graph) {
  auto& streams = lasting<Streams>();
  for (Stream& stream : streams.all) {
    if (stream.capture == graph) stream.capture = nullptr;
  }
  if (streams.legacy.capture == graph) streams.legacy.capture = nullptr;
}

ROOFCAST_EXPORT int cudaStreamCreateWithPriority(Stream** handle, unsigned flags, int priority) {
  constexpr unsigned non_blocking = 1;
  return runtime_call([&] {
    auto& streams = lasting<Streams>();
    Stream& stream = streams.take();
    const int number = stream.queue.stream != 0 ? stream.queue.stream : static_cast<int>(streams.all.size()) + 1;
    stream = {{number, (flags & non_blocking) == 0}, priority};
    put(handle, &stream);
  });
}
ROOFCAST_EXPORT int cudaStreamCreateWithFlags(Stream** handle, unsigned flags) {
  return cudaStreamCreateWithPriority(handle, flags, 0);
}
ROOFCAST_EXPORT int cudaStreamCreate(Stream** handle) { return cudaStreamCreateWithFlags(handle, 0); }
ROOFCAST_EXPORT int cudaStreamDestroy(Stream* handle) {
  return runtime_call([&] { lasting<Streams>().give_back(handle); });
}
ROOFCAST_ALIAS(cuStreamCreateWithPriority, cudaStreamCreateWithPriority);
ROOFCAST_ALIAS(cuStreamCreate, cudaStreamCreateWithFlags);
ROOFCAST_ALIAS(cuStreamDestroy_v2, cudaStreamDestroy);

ROOFCAST_EXPORT int cudaStreamGetFlags(Stream* stream, unsigned* flags) {
  const auto blocks = [](const messages::Queue& queue) {
    return queue.blocking || queue.stream == messages::default_stream;
  };
  return runtime_call([&] { put(flags, !blocks(stream_of(stream).queue)); });
}
ROOFCAST_EXPORT int cudaStreamGetPriority(Stream* stream, int* priority) {
  return runtime_call([&] { put(priority, stream_of(stream).priority); });
}
ROOFCAST_EXPORT int cudaStreamGetId(Stream* stream, std::uint64_t* id) {
  return runtime_call([&] { put(id, stream_of(stream).queue.stream); });
}
ROOFCAST_EXPORT int cudaStreamGetDevice(Stream* /*stream*/, int* device) {
  return runtime_call([&] { put(device, 0); });
}
ROOFCAST_EXPORT int cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return runtime_call([&] { put_if_wanted(least, 0), put_if_wanted(greatest, -5); });
}
ROOFCAST_ALIAS(cuStreamGetFlags, cudaStreamGetFlags);
ROOFCAST_ALIAS(cuStreamGetPriority, cudaStreamGetPriority);
ROOFCAST_ALIAS(cuStreamGetId, cudaStreamGetId);
ROOFCAST_ALIAS(cuStreamGetDevice, cudaStreamGetDevice);
ROOFCAST_ALIAS(cuCtxGetStreamPriorityRange, cudaDeviceGetStreamPriorityRange);

ROOFCAST_EXPORT int cudaStreamSynchronize(Stream* stream) {
  return runtime_call([&] { wait_for(stream); });
}
ROOFCAST_EXPORT int cudaDeviceSynchronize() {
  return runtime_call([] { host_waits({}); });
}
ROOFCAST_ALIAS(cudaStreamSynchronize_ptsz, cudaStreamSynchronize);
ROOFCAST_ALIAS(cuStreamSynchronize, cudaStreamSynchronize);
ROOFCAST_ALIAS(cudaThreadSynchronize, cudaDeviceSynchronize);
ROOFCAST_ALIAS(cuCtxSynchronize, cudaDeviceSynchronize);
ROOFCAST_ALIAS(cuCtxSynchronize_v2, cudaDeviceSynchronize);

ROOFCAST_EXPORT int cudaFree(Address address) {
  return runtime_call([&] { release(address); });
}
/// A graph needs its memory at every launch.
ROOFCAST_EXPORT int cudaFreeAsync(Address address, Stream* stream) {
  return runtime_call([&] { release(stream_of(stream).capture == nullptr ? address : 0); });
}
ROOFCAST_ALIAS(cudaFreeHost, cudaFree);
ROOFCAST_ALIAS(cudaHostUnregister, cudaFree);
ROOFCAST_ALIAS(cuMemFree_v2, cudaFree);
ROOFCAST_ALIAS(cuMemFreeHost, cudaFree);
ROOFCAST_ALIAS(cuMemHostUnregister, cudaFree);
ROOFCAST_ALIAS(cuMemAddressFree, cudaFree);
ROOFCAST_ALIAS(cudaFreeAsync_ptsz, cudaFreeAsync);
ROOFCAST_ALIAS(cuMemFreeAsync, cudaFreeAsync);

ROOFCAST_EXPORT int cudaDeviceReset() {
  return runtime_call([] { host_waits({}), release_all(); });
}
ROOFCAST_ALIAS(cudaThreadExit, cudaDeviceReset);
ROOFCAST_ALIAS(cuDevicePrimaryCtxReset_v2, cudaDeviceReset);

ROOFCAST_EXPORT int cudaLaunchHostFunc(Stream* stream, void (*function)(void*), void* data) {
  return runtime_call(
      [&] { submit(stream, [=](const messages::Queue&) { call_afterwards([=] { function(data); }); }, host_node); });
}
ROOFCAST_EXPORT int cudaStreamAddCallback(Stream* stream, void (*function)(Stream*, int, void*), void* data) {
  return runtime_call([&] { call_afterwards([=] { function(stream, 0, data); }); });
}
ROOFCAST_ALIAS(cudaLaunchHostFunc_ptsz, cudaLaunchHostFunc);
ROOFCAST_ALIAS(cuLaunchHostFunc, cudaLaunchHostFunc);
ROOFCAST_ALIAS(cudaStreamAddCallback_ptsz, cudaStreamAddCallback);
ROOFCAST_ALIAS(cuStreamAddCallback, cudaStreamAddCallback);
ROOFCAST_ALIAS(cudaStreamGetDevice_ptsz, cudaStreamGetDevice);
ROOFCAST_ALIAS(cudaStreamGetFlags_ptsz, cudaStreamGetFlags);
ROOFCAST_ALIAS(cudaStreamGetId_ptsz, cudaStreamGetId);
ROOFCAST_ALIAS(cudaStreamGetPriority_ptsz, cudaStreamGetPriority);

}  // namespace roofcast::runtime
