#include "host_clock.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <mutex>

namespace roofcast::runtime {
namespace {

/// A shorter time is taken to hold no wait for a core, which saves asking the system.
constexpr Nanoseconds undisturbed_ns = 30'000;

/// While the recorder works, the program loses its caches. Python then needs about 0.1 ms times the root of the stall
/// in ms to refill them, during which it runs at a fifth of its speed: see tests/validation/development/host.
/// A compiled program has far less code between its calls.
constexpr Nanoseconds least_stall_ns = 200'000, most_python_refill_ns = 1'000'000, most_compiled_refill_ns = 30'000;
constexpr double refill_squared_per_stall_ns = 10'000, refill_share = 0.8;

constexpr clockid_t wall_clocks[] = {
    CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW, CLOCK_REALTIME_COARSE, CLOCK_MONOTONIC_COARSE,
    CLOCK_BOOTTIME, CLOCK_TAI};

/// It needs no constructor and allocates nothing, because allocators and other libraries' constructors read clocks.
struct HostClock {
  std::mutex mutex;
  std::atomic<bool> replaces_clocks = false;
  std::array<Nanoseconds, CLOCK_TAI + 1> origins{};  ///< Each clock shows this when the host's shows 0.
  Nanoseconds seen = 0;                              ///< The own time is counted up to this time of the system.
  Nanoseconds own = 0, calls = 0, waited = 0;
  Nanoseconds stamped_own = 0, stamped_calls = 0;
  Nanoseconds stand_in_cpu = 0;
  Nanoseconds refill = 0;  ///< So much of the coming time is owed to the last stall, and is not the program's own.
  Nanoseconds most_refill = most_compiled_refill_ns;
  int stopping_threads = 0;
  bool has_new_waits = false;
  pthread_key_t closing_key = 0;

  [[nodiscard]] Nanoseconds now() const { return own + calls + waited; }
};
constinit HostClock host_clock;

struct ThreadClock {
  int stops = 0;
  bool locked = false;  ///< A signal handler that finds this set must not take the lock.
  bool has_new_waits = false;
  int statistics_file = -1;
  Nanoseconds queued = 0;
  Nanoseconds stopped_at = 0;
  Nanoseconds cpu_at_message = 0;  ///< It is 0 unless the present call has sent one.
};
constinit thread_local ThreadClock thread_clock;

Nanoseconds system_time(clockid_t clock = CLOCK_MONOTONIC) {
  timespec time{};
  system_clock(clock, &time);
  return nanoseconds_of(time);
}

class ClockLock {
 public:
  ClockLock() : taken_(!std::exchange(thread_clock.locked, true)) {
    if (taken_) host_clock.mutex.lock();
  }
  ~ClockLock() {
    if (taken_) host_clock.mutex.unlock(), thread_clock.locked = false;
    errno = error_;
  }
  ClockLock(const ClockLock&) = delete;
  ClockLock& operator=(const ClockLock&) = delete;

  [[nodiscard]] bool taken() const { return taken_; }

 private:
  int error_ = errno;
  bool taken_;
};

void close_statistics(void* /*key's value*/ = nullptr) {
  if (thread_clock.statistics_file >= 0) close(std::exchange(thread_clock.statistics_file, -1));
}

/// Returns how long this thread has waited for a core since it last asked. That is the second number of Linux's file.
Nanoseconds newly_queued() {
  int& file = thread_clock.statistics_file;
  if (file < 0) file = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
  std::array<char, 80> text{};
  const char* number = pread(file, text.data(), text.size() - 1, 0) > 0 ? std::strchr(text.data(), ' ') : nullptr;
  if (host_clock.replaces_clocks) {
    pthread_setspecific(host_clock.closing_key, &file);
  } else {
    close_statistics();  // A shell or a compiler keeps no file of the stand-in's.
  }
  if (number == nullptr) return 0;
  const Nanoseconds queued = std::strtoll(number, nullptr, 10);
  return std::max<Nanoseconds>(queued - std::exchange(thread_clock.queued, queued), 0);
}

/// Counts the own time up to now. The lock is held. Only short steps between calls are taken to refill the caches.
void count_own_time(bool ends_in_call = false) {
  if (host_clock.stopping_threads > 0) return;
  const Nanoseconds now = system_time();
  Nanoseconds passed = host_clock.seen == 0 ? 0 : now - host_clock.seen;
  host_clock.seen = now;
  if (passed > undisturbed_ns) {
    passed -= std::min(passed, newly_queued());
    host_clock.seen = system_time();
  }
  if (passed > host_clock.most_refill) host_clock.refill = 0;
  const Nanoseconds refilling =
      ends_in_call ? std::min<Nanoseconds>(host_clock.refill, std::llround(refill_share * static_cast<double>(passed)))
                   : 0;
  host_clock.refill -= refilling;
  host_clock.own += passed - refilling;
}

void note_stall(Nanoseconds stall) {
  if (stall < least_stall_ns) return;
  const Nanoseconds refill = std::llround(std::sqrt(refill_squared_per_stall_ns * static_cast<double>(stall)));
  host_clock.refill = std::clamp(refill, host_clock.refill, host_clock.most_refill);
}

/// A child goes on from its parent's time, and has none of its threads, files or waits.
void restart_clock_in_child() {
  new (&host_clock.mutex) std::mutex;
  close_statistics();
  thread_clock = {.stops = thread_clock.stops};
  host_clock.stopping_threads = thread_clock.stops > 0 ? 1 : 0;
  host_clock.has_new_waits = false;
  host_clock.stand_in_cpu = 0;
}

__attribute__((constructor)) void start_clock() {
  pthread_atfork(nullptr, nullptr, restart_clock_in_child);
  if (dlsym(RTLD_DEFAULT, "Py_IsInitialized") != nullptr) host_clock.most_refill = most_python_refill_ns;
  dlerror();  // NOLINT(concurrency-mt-unsafe): The program must not find this lookup's error.
  const ClockLock lock;
  if (host_clock.seen == 0) host_clock.seen = system_time();
}

void replace_clocks() {
  pthread_key_create(&host_clock.closing_key, close_statistics);
  // A coarse clock takes the origin of the exact one, so that deadlines on either are translated alike.
  for (const clockid_t clock : wall_clocks) {
    const clockid_t exact = clock == CLOCK_REALTIME_COARSE    ? CLOCK_REALTIME
                            : clock == CLOCK_MONOTONIC_COARSE ? CLOCK_MONOTONIC
                                                              : clock;
    host_clock.origins[clock] = system_time(exact) - host_clock.now();
  }
  host_clock.replaces_clocks = true;
}

/// A thread that did not wait itself asks only if no other is within a call, which may take long.
bool must_ask_for_waits() {
  const ClockLock lock;
  if (!lock.taken() || thread_clock.stops > 0) return false;
  const bool waited_itself = std::exchange(thread_clock.has_new_waits, false);
  return host_clock.has_new_waits && (waited_itself || host_clock.stopping_threads == 0);
}

void ask_for_waits() {
  const int error = errno;
  driver_call([] {
    const double seconds = ask(messages::Waited{});
    const ClockLock lock;
    host_clock.waited = std::max<Nanoseconds>(host_clock.waited, std::llround(seconds * second_ns));
    host_clock.has_new_waits = false;
  });
  errno = error;
}

}  // namespace

ClockStop::ClockStop() {
  if (thread_clock.locked || thread_clock.stops > 0) {
    ++thread_clock.stops;
    return;
  }
  const ClockLock lock;
  count_own_time(true);
  thread_clock.stopped_at = host_clock.stopping_threads == 0 ? host_clock.seen : system_time();
  ++host_clock.stopping_threads, ++thread_clock.stops;
}

ClockStop::~ClockStop() {
  if (thread_clock.locked || thread_clock.stops > 1) {
    --thread_clock.stops;
    return;
  }
  const ClockLock lock;
  const Nanoseconds cpu_at_message = std::exchange(thread_clock.cpu_at_message, 0);
  if (cpu_at_message != 0) host_clock.stand_in_cpu += system_time(CLOCK_THREAD_CPUTIME_ID) - cpu_at_message;
  host_clock.seen = system_time();
  if (cpu_at_message != 0) note_stall(host_clock.seen - thread_clock.stopped_at);
  if (cpu_at_message != 0 || host_clock.seen - thread_clock.stopped_at > undisturbed_ns) {
    newly_queued();  // What the thread waited within the stand-in must not be taken from its own time.
    host_clock.seen = system_time();
  }
  --host_clock.stopping_threads, --thread_clock.stops;
}

void charge(double seconds) {
  const ClockLock lock;
  host_clock.calls += std::llround(seconds * second_ns);
}

void note_wait() {
  const ClockLock lock;
  host_clock.has_new_waits = thread_clock.has_new_waits = true;
}

void stamp(messages::Envelope& envelope) {
  const ClockLock lock;
  if (!host_clock.replaces_clocks) replace_clocks();
  if (thread_clock.cpu_at_message == 0) thread_clock.cpu_at_message = system_time(CLOCK_THREAD_CPUTIME_ID);
  const auto new_seconds = [](Nanoseconds time, Nanoseconds& stamped) {
    return static_cast<float>(time - std::exchange(stamped, time)) / second_ns;
  };
  envelope.own_seconds = new_seconds(host_clock.own, host_clock.stamped_own);
  envelope.call_seconds = new_seconds(host_clock.calls, host_clock.stamped_calls);
}

Nanoseconds own_time() {
  const ClockLock lock;
  return host_clock.own;
}

std::optional<Nanoseconds> program_time(clockid_t clock) {
  const bool of_cpu = clock == CLOCK_PROCESS_CPUTIME_ID;
  if (!host_clock.replaces_clocks || (!of_cpu && std::ranges::count(wall_clocks, clock) == 0)) return std::nullopt;
  if (must_ask_for_waits()) ask_for_waits();
  const ClockLock lock;
  // CUDA spins while it waits, so the waits are CPU time too.
  if (of_cpu) return system_time(clock) - host_clock.stand_in_cpu + host_clock.calls + host_clock.waited;
  if (lock.taken()) count_own_time();
  return host_clock.origins[clock] + host_clock.now();
}

Nanoseconds system_lead() {
  if (!host_clock.replaces_clocks) return 0;
  const ClockLock lock;
  if (lock.taken()) count_own_time();
  return system_time() - host_clock.origins[CLOCK_MONOTONIC] - host_clock.now();
}

}  // namespace roofcast::runtime
