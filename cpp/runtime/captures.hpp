// While a stream is captured its work goes into a graph. A call that the graph cannot hold fails, and spoils the
// capture.
#pragma once

#include <thread>

#include "graphs.hpp"

namespace roofcast::runtime {

struct Capture {
  enum Mode : std::uint8_t { global, of_thread, relaxed };

  Graph* graph = nullptr;
  bool made_graph = false;
  Mode mode = global;
  Address id = 0;
  std::thread::id thread;
  std::vector<Stream*> streams;  ///< The first began it. There are none once it has ended.
  bool spoilt = false;
  std::map<const Stream*, std::multimap<size_t, Work>> freed{};  ///< A stream may use these allocations again.
};

/// Throws if a capture has been spoilt, or if the legacy stream would wait for one that is being captured.
bool is_captured(Stream& stream);

/// Adds the work after what the stream has captured so far.
void capture_work(Stream& stream, const Work& work, NodeType type);

/// The stream waits for a point of a capture, and so joins that.
void join_capture(Stream& stream, const CapturePoint& point);

/// Throws if the stream is being captured.
void refuse_in_capture(Stream& stream);
/// Throws if any stream is.
void refuse_in_any_capture();
/// Allocating, freeing, waiting and querying are *unsafe* during a capture. The modes say whether they are refused.
void refuse_unsafe_call();

}  // namespace roofcast::runtime
