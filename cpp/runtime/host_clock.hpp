// The host's clock adds up the program's own time, the costs of its calls and its waits for the card.
//
// The own time is what passes outside the stand-in, less the time in which this machine had no core for the program.
// Each message tells the recorder what has been added since the last. Only the waits need the card's times, so the
// recorder is asked only when a clock is read after one.
#pragma once

#include <ctime>
#include <optional>

#include "runtime.hpp"

namespace roofcast::runtime {

using Nanoseconds = std::int64_t;
inline constexpr Nanoseconds second_ns = 1'000'000'000;

inline Nanoseconds nanoseconds_of(const timespec& time) { return time.tv_sec * second_ns + time.tv_nsec; }
inline timespec timespec_of(Nanoseconds time) { return {time / second_ns, time % second_ns}; }

/// The host's clock stands still while one of these lives in any thread.
class ClockStop {
 public:
  ClockStop();
  ~ClockStop();
  ClockStop(const ClockStop&) = delete;
  ClockStop& operator=(const ClockStop&) = delete;
};

/// Adds the cost of a call.
void charge(double seconds);

/// The host has waited for the card, or may have.
void note_wait();

/// Moves the time since the last message into this one. From the first, the program's clocks are the host's.
void stamp(messages::Envelope& envelope);

/// Returns the program's own time so far.
Nanoseconds own_time();

/// Returns what the program reads from one of the system's clocks, or nothing if that clock is left as it is.
std::optional<Nanoseconds> program_time(clockid_t clock);

/// Returns how far the system's clocks are ahead of the program's. It never asks the recorder.
Nanoseconds system_lead();

/// This is the C library's clock_gettime.
int system_clock(clockid_t clock, timespec* time);

}  // namespace roofcast::runtime
