#include "streams.hpp"

#include <algorithm>
#include <cstdio>

#include "captures.hpp"
#include "forms.hpp"
#include "handles.hpp"
#include "ranges/ranges.hpp"
#include "shared_pages.hpp"
#include "submitted.hpp"

namespace roofcast::runtime {
namespace {

struct Streams : Handles<Stream> {
  Stream legacy{{}, {messages::default_stream}};
  bool may_have_printed = false;
};

constexpr int greatest_priority = -5, priority_id = 8;

Stream& new_stream(bool blocking, int priority) {
  auto& streams = lasting<Streams>();
  Stream& stream = streams.take();
  const int number = stream.queue.stream != 0 ? stream.queue.stream : static_cast<int>(streams.all.size()) + 1;
  return stream = {{}, {number, blocking}, std::clamp(priority, greatest_priority, 0)};
}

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
  constexpr Address legacy_handle = 1, per_thread_handle = 2;
  thread_local Stream* per_thread = nullptr;
  auto& streams = lasting<Streams>();
  const Address number = handle != nullptr      ? address_of(handle)
                         : call_form.per_thread ? per_thread_handle
                                                : legacy_handle;
  if (number != per_thread_handle) return number == legacy_handle ? streams.legacy : streams.at(handle);
  if (per_thread == nullptr) per_thread = &new_stream(true, 0);
  return *per_thread;
}

void submit(Stream* stream, const Work& work, NodeType type) {
  Stream& own = stream_of(stream);
  is_captured(own) ? capture_work(own, work, type) : work(own.queue);
}

void wait_for(Stream* stream) {
  refuse_in_capture(stream_of(stream));
  host_waits({.stream = stream_of(stream).queue.stream});
}

void HostWork::operator()(const messages::Queue& /*queue*/) const {
  call_afterwards([own = *this] { own.function(own.data); });
}

const AttributeValue& checked_attribute(int id, const AttributeValue* value) {
  constexpr int access_policy_id = 1;
  if (id == access_policy_id) record_uncounted("windows of persisting accesses to L2");
  return given<AttributeValue>(value);
}

ROOFCAST_EXPORT int cudaStreamCreateWithPriority(Stream** handle, unsigned flags, int priority) {
  constexpr unsigned non_blocking = 1;
  return runtime_call([&] {
    require(handle != nullptr && flags <= non_blocking), *handle = &new_stream(flags != non_blocking, priority);
  });
}
ROOFCAST_EXPORT int cudaStreamCreateWithFlags(Stream** handle, unsigned flags) {
  return cudaStreamCreateWithPriority(handle, flags, 0);
}
ROOFCAST_EXPORT int cudaStreamCreate(Stream** handle) { return cudaStreamCreateWithFlags(handle, 0); }
ROOFCAST_EXPORT int cudaStreamDestroy(Stream* handle) {
  return runtime_call([&] { lasting<Streams>().give_back(handle); });
}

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
  return runtime_call([&] { put_if_wanted(least, 0), put_if_wanted(greatest, greatest_priority); });
}

ROOFCAST_EXPORT int cudaStreamSetAttribute(Stream* handle, int id, const AttributeValue* value) {
  return runtime_call([&] {
    Stream& stream = stream_of(handle);
    stream.attributes[id] = checked_attribute(id, value);
    if (id == priority_id) stream.priority = std::clamp(static_cast<int>(value->front()), greatest_priority, 0);
  });
}
ROOFCAST_EXPORT int cudaStreamGetAttribute(Stream* handle, int id, AttributeValue* value) {
  return runtime_call([&] {
    Stream& stream = stream_of(handle);
    put(value, id == priority_id ? AttributeValue{static_cast<unsigned>(stream.priority)} : stream.attributes[id]);
  });
}
ROOFCAST_EXPORT int cudaStreamCopyAttributes(Stream* to, Stream* from) {
  return runtime_call([&] { stream_of(to).attributes = stream_of(from).attributes; });
}

ROOFCAST_EXPORT int cudaStreamSynchronize(Stream* stream) {
  return runtime_call([&] { refuse_in_capture(stream_of(stream)), refuse_unsafe_call(), wait_for(stream); });
}
ROOFCAST_EXPORT int cudaStreamQuery(Stream* stream) {
  bool ended = true;
  const int status = runtime_call([&] {
    refuse_in_capture(stream_of(stream)), refuse_unsafe_call();
    const int number = stream_of(stream).queue.stream;
    ended = query_succeeds(last_work_in(number), {.stream = number});
  });
  return ended ? status : not_ready;
}
ROOFCAST_EXPORT int cudaDeviceSynchronize() {
  note_caller();
  return runtime_call([] { refuse_in_any_capture(), host_waits({}); });
}
ROOFCAST_ALIAS(cudaThreadSynchronize, cudaDeviceSynchronize);

ROOFCAST_EXPORT int cudaLaunchHostFunc(Stream* stream, void (*function)(void*), void* data) {
  return runtime_call([&] { require(function != nullptr), submit(stream, HostWork{function, data}, host_node); });
}
ROOFCAST_EXPORT int cudaStreamAddCallback(Stream* stream, void (*function)(Stream*, int, void*), void* data,
                                          unsigned flags) {
  return runtime_call([&] {
    require(function != nullptr && flags == 0), refuse_in_capture(stream_of(stream));
    call_afterwards([=] { function(stream, 0, data); });
  });
}

}  // namespace roofcast::runtime
