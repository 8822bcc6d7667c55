// The stand-in follows the work that it sends: to charge the host for it, and to answer queries about it.
#pragma once

#include "runtime.hpp"

namespace roofcast::runtime {

/// Takes note of a message that is about to go to the recorder.
void note_message(const messages::Message& message, const messages::Queue& queue);

/// This tells when some work was submitted, by counts of the work and of the host's waits so far.
struct Submitted {
  std::int64_t work = 0;
  std::int64_t waits = -1;  ///< It is negative if there was no such work.
};

Submitted last_work_in(int stream);

/// Answers a query for the end of that work. A query that succeeds is a wait, since the host has then seen the end.
///
/// The card's times would cost walks and differ from run to run, so the answer follows from what the program does. Work
/// is still running until the host waits for anything, keeps asking, pauses, or has filled the launch queue behind it.
bool query_succeeds(const Submitted& work, const messages::Wait& wait);

/// This is cudaErrorNotReady, which is an answer and does not become the last error.
inline constexpr int not_ready = 600;

}  // namespace roofcast::runtime
