#include "handles.hpp"
#include "streams.hpp"

namespace roofcast::runtime {
namespace {

struct Event {
  int id = 0;
  bool timed = true;
  bool recorded = false;
  Stream* capturing = nullptr;  ///< This stream recorded it during a capture.
};

using Events = Handles<Event>;

Work marking(Event* handle) {
  return [&event = lasting<Events>().at(handle)](const messages::Queue& queue) {
    event.recorded = true;
    send(messages::Mark{event.id}, queue);
  };
}

}  // namespace

ROOFCAST_EXPORT int cudaEventCreateWithFlags(void** handle, unsigned flags) {
  constexpr unsigned disable_timing = 2;
  return runtime_call([&] {
    auto& events = lasting<Events>();
    Event& event = events.take();
    event = {event.id != 0 ? event.id : static_cast<int>(events.all.size()), (flags & disable_timing) == 0};
    put(handle, &event);
  });
}
ROOFCAST_EXPORT int cudaEventCreate(void** handle) { return cudaEventCreateWithFlags(handle, 0); }
ROOFCAST_EXPORT int cudaEventDestroy(void* handle) {
  return runtime_call([&] { lasting<Events>().give_back(static_cast<Event*>(handle)); });
}
ROOFCAST_ALIAS(cuEventCreate, cudaEventCreateWithFlags);
ROOFCAST_ALIAS(cuEventDestroy_v2, cudaEventDestroy);

ROOFCAST_EXPORT int cudaEventRecordWithFlags(void* handle, Stream* stream, unsigned flags) {
  constexpr unsigned external = 1;
  return runtime_call([&] {
    Event& event = lasting<Events>().at(static_cast<Event*>(handle));
    const bool captured = stream_of(stream).capture != nullptr;
    event.capturing = captured ? &stream_of(stream) : nullptr;
    if (!captured || flags == external) submit(stream, marking(&event), empty_node);
  });
}
ROOFCAST_EXPORT int cudaEventRecord(void* event, Stream* stream) { return cudaEventRecordWithFlags(event, stream, 0); }
ROOFCAST_ALIAS(cudaEventRecordWithFlags_ptsz, cudaEventRecordWithFlags);
ROOFCAST_ALIAS(cuEventRecordWithFlags, cudaEventRecordWithFlags);
ROOFCAST_ALIAS(cudaEventRecord_ptsz, cudaEventRecord);
ROOFCAST_ALIAS(cuEventRecord, cudaEventRecord);

ROOFCAST_EXPORT int cudaStreamWaitEvent(Stream* stream, void* handle) {
  return runtime_call([&] {
    const Event& event = lasting<Events>().at(static_cast<Event*>(handle));
    Stream& waiting = stream_of(stream);
    if (event.capturing != nullptr && event.capturing->capture != nullptr) {
      waiting.capture = event.capturing->capture;
    } else if (event.recorded && waiting.capture == nullptr) {
      send(messages::Wait{event.id}, waiting.queue);
    }
  });
}
ROOFCAST_ALIAS(cudaStreamWaitEvent_ptsz, cudaStreamWaitEvent);
ROOFCAST_ALIAS(cuStreamWaitEvent, cudaStreamWaitEvent);

ROOFCAST_EXPORT int cudaEventSynchronize(void* handle) {
  return runtime_call([&] {
    if (const Event& event = lasting<Events>().at(static_cast<Event*>(handle)); event.recorded) host_waits({event.id});
  });
}
ROOFCAST_ALIAS(cuEventSynchronize, cudaEventSynchronize);

ROOFCAST_EXPORT int cudaEventElapsedTime(float* milliseconds, void* from, void* to) {
  return runtime_call([&] {
    const Event& first = lasting<Events>().at(static_cast<Event*>(from));
    const Event& last = lasting<Events>().at(static_cast<Event*>(to));
    require(first.recorded && first.timed && last.recorded && last.timed, Status::invalid_handle);
    put(milliseconds, 1e3 * ask(messages::Elapsed{first.id, last.id}));
  });
}
ROOFCAST_ALIAS(cudaEventElapsedTime_v2, cudaEventElapsedTime);
ROOFCAST_ALIAS(cuEventElapsedTime, cudaEventElapsedTime);
ROOFCAST_ALIAS(cuEventElapsedTime_v2, cudaEventElapsedTime);

}  // namespace roofcast::runtime
