#include "captures.hpp"
#include "handles.hpp"
#include "host_clock.hpp"
#include "roofcast/job/host_costs.hpp"
#include "submitted.hpp"

namespace roofcast::runtime {

struct Event {
  int id = 0;
  bool timed = true;
  bool recorded = false;
  CapturePoint point{};   ///< It has one if it was last recorded during a capture.
  Submitted last_work{};  ///< This was the last work before it in its stream.

  [[nodiscard]] bool is_captured() const { return point.capture != nullptr && !point.capture->streams.empty(); }
};

namespace {

using Events = Handles<Event>;

/// An event of a capture marks no time.
const Event& outside_capture(void* handle) {
  const Event& event = event_of(handle);
  if (event.is_captured()) event.point.capture->spoilt = true, throw Refusal(Status::captured_event);
  return event;
}

}  // namespace

Event& event_of(void* handle) { return lasting<Events>().at(static_cast<Event*>(handle)); }

void EventWork::operator()(const messages::Queue& queue) const {
  if (waits && event->recorded) send(messages::Wait{event->id}, queue);
  if (waits) return;
  event->recorded = true;
  event->last_work = last_work_in(queue.stream);
  if (event->timed && !queue.from_graph) charge(host_costs::timestamp_seconds);
  send(messages::Mark{event->id}, queue);
}

ROOFCAST_EXPORT int cudaEventCreateWithFlags(void** handle, unsigned flags) {
  constexpr unsigned disable_timing = 2, between_processes = 4, all_flags = 7;
  return runtime_call([&] {
    require(handle != nullptr && flags <= all_flags &&
            (flags & (disable_timing | between_processes)) != between_processes);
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

ROOFCAST_EXPORT int cudaEventRecordWithFlags(void* handle, Stream* stream, unsigned flags) {
  constexpr unsigned external = 1;
  return runtime_call([&] {
    Event& event = event_of(handle);
    const bool captured = is_captured(stream_of(stream));
    require(flags <= external), require(captured || flags != external, Status::illegal_state);
    event.point = captured && flags != external ? CapturePoint(stream_of(stream)) : CapturePoint{};
    if (!event.is_captured()) submit(stream, EventWork{&event}, record_node);
  });
}
ROOFCAST_EXPORT int cudaEventRecord(void* event, Stream* stream) { return cudaEventRecordWithFlags(event, stream, 0); }

ROOFCAST_EXPORT int cudaStreamWaitEvent(Stream* stream, void* handle, unsigned flags) {
  constexpr unsigned external = 1;
  return runtime_call([&] {
    Event& event = event_of(handle);
    require(flags <= external);
    if (event.is_captured() && flags != external) return join_capture(stream_of(stream), event.point);
    if (flags == external || !is_captured(stream_of(stream))) submit(stream, EventWork{&event, true}, wait_node);
  });
}

ROOFCAST_EXPORT int cudaEventSynchronize(void* handle) {
  return runtime_call([&] {
    const Event& event = outside_capture(handle);
    refuse_unsafe_call();
    if (event.recorded) host_waits({event.id});
  });
}
ROOFCAST_EXPORT int cudaEventQuery(void* handle) {
  bool ended = true;
  const int status = runtime_call([&] {
    const Event& event = outside_capture(handle);
    refuse_unsafe_call();
    ended = !event.recorded || query_succeeds(event.last_work, {event.id});
  });
  return ended ? status : not_ready;
}

ROOFCAST_EXPORT int cudaEventElapsedTime(float* milliseconds, void* from, void* to) {
  return runtime_call([&] {
    const Event& first = outside_capture(from);
    const Event& last = outside_capture(to);
    require(first.recorded && first.timed && last.recorded && last.timed, Status::invalid_handle);
    put(milliseconds, 1e3 * ask(messages::Elapsed{first.id, last.id}));
  });
}
ROOFCAST_ALIAS(cudaEventElapsedTime_v2, cudaEventElapsedTime);

}  // namespace roofcast::runtime
