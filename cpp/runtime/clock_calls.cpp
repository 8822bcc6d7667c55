// The C library's clocks show the host's time. The system knows only its own, so deadlines are translated for it.
#include <dlfcn.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>

#include <algorithm>
#include <atomic>

#include "host_clock.hpp"

namespace roofcast::runtime {
namespace {

/// Returns the C library's function. A guarded static would not do, since its guard may call one of these.
template <auto replacement>
auto replaced(const char* name) {
  static constinit std::atomic<void*> found = nullptr;
  // Older C libraries would hand out the condition variables that they keep for programs of before 2003.
  if (found == nullptr && std::string_view(name) == "pthread_cond_timedwait")
    found = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
  if (found == nullptr) found = dlsym(RTLD_NEXT, name);
  return reinterpret_cast<decltype(replacement)>(found.load());
}

/// This is a time of the program's on the system's clocks, for the length of one call.
class Deadline {
 public:
  explicit Deadline(const timespec* time, bool translated = true) : time_(time) {
    constexpr time_t never_seconds = INT64_MAX / second_ns / 2;
    if (!translated || time == nullptr || time->tv_sec < 0 || time->tv_sec > never_seconds || time->tv_nsec < 0 ||
        time->tv_nsec >= second_ns || nanoseconds_of(*time) == 0)
      return;
    on_system_ = timespec_of(std::max<Nanoseconds>(nanoseconds_of(*time) + system_lead(), 1));
    time_ = &on_system_;
  }
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;

  operator const timespec*() const { return time_; }

 private:
  timespec on_system_{};
  const timespec* time_;
};

bool is_wall_clock(clockid_t clock) {
  return clock >= 0 && clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID;
}

itimerspec on_system(const itimerspec* timer, int flags) {
  return {timer->it_interval, *Deadline(&timer->it_value, (flags & TIMER_ABSTIME) != 0)};
}

using Time = const timespec*;

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): The arguments are names and whole lists of parameters.
/// Begins the definition of the C library's function, under another name in C++ since its own is declared already.
#define ROOFCAST_REPLACING(Result, name, parameters)             \
  ROOFCAST_EXPORT Result replacing_##name parameters asm(#name); \
  Result replacing_##name parameters
#define ROOFCAST_REPLACED(name) replaced<&replacing_##name>(#name)

ROOFCAST_REPLACING(int, clock_gettime, (clockid_t clock, timespec* time)) {
  const std::optional<Nanoseconds> now = program_time(clock);
  if (!now) return system_clock(clock, time);
  *time = timespec_of(*now);
  return 0;
}

int system_clock(clockid_t clock, timespec* time) { return ROOFCAST_REPLACED(clock_gettime)(clock, time); }

ROOFCAST_REPLACING(int, gettimeofday, (timeval * time, void* zone)) {
  const int status = ROOFCAST_REPLACED(gettimeofday)(time, zone);
  if (const auto now = program_time(CLOCK_REALTIME); now && time != nullptr)
    *time = {*now / second_ns, *now % second_ns / 1000};
  return status;
}

ROOFCAST_REPLACING(time_t, time, (time_t* place)) {
  timespec now{};
  replacing_clock_gettime(CLOCK_REALTIME, &now);
  return place == nullptr ? now.tv_sec : *place = now.tv_sec;
}

ROOFCAST_REPLACING(int, timespec_get, (timespec * time, int base)) {
  if (base != TIME_UTC) return ROOFCAST_REPLACED(timespec_get)(time, base);
  return replacing_clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}

ROOFCAST_REPLACING(clock_t, clock, ()) {
  timespec now{};
  replacing_clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return nanoseconds_of(now) / (second_ns / CLOCKS_PER_SEC);
}

/// The futures of C++, and the locks of Rust and Abseil, wait through this. A system call has at most six arguments.
ROOFCAST_REPLACING(long, syscall, (long number, long a, long b, long c, Time time, long e, long f)) {
  const bool has_deadline = number == SYS_futex && (static_cast<int>(b) & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET;
  if (number == SYS_clock_gettime && b != 0)
    return replacing_clock_gettime(static_cast<clockid_t>(a), reinterpret_cast<timespec*>(pointer_to(b)));
  return ROOFCAST_REPLACED(syscall)(number, a, b, c, Deadline(time, has_deadline), e, f);
}

ROOFCAST_REPLACING(int, timerfd_settime, (int file, int flags, const itimerspec* timer, itimerspec* earlier)) {
  const itimerspec translated = on_system(timer, flags);
  return ROOFCAST_REPLACED(timerfd_settime)(file, flags, &translated, earlier);
}

#define ROOFCAST_WAITING(name, parameters, arguments) \
  ROOFCAST_REPLACING(int, name, parameters) { return ROOFCAST_REPLACED(name) arguments; }

// clang-format off
ROOFCAST_WAITING(clock_nanosleep, (clockid_t clock, int flags, Time time, timespec* rest), (clock, flags, Deadline(time, (flags & TIMER_ABSTIME) != 0 && is_wall_clock(clock)), rest))
ROOFCAST_WAITING(pthread_cond_timedwait, (void* condition, void* mutex, Time time), (condition, mutex, Deadline(time)))
ROOFCAST_WAITING(pthread_cond_clockwait, (void* condition, void* mutex, clockid_t clock, Time time), (condition, mutex, clock, Deadline(time)))
ROOFCAST_WAITING(pthread_mutex_timedlock, (void* mutex, Time time), (mutex, Deadline(time)))
ROOFCAST_WAITING(pthread_mutex_clocklock, (void* mutex, clockid_t clock, Time time), (mutex, clock, Deadline(time)))
ROOFCAST_WAITING(pthread_rwlock_timedrdlock, (void* lock, Time time), (lock, Deadline(time)))
ROOFCAST_WAITING(pthread_rwlock_timedwrlock, (void* lock, Time time), (lock, Deadline(time)))
ROOFCAST_WAITING(pthread_rwlock_clockrdlock, (void* lock, clockid_t clock, Time time), (lock, clock, Deadline(time)))
ROOFCAST_WAITING(pthread_rwlock_clockwrlock, (void* lock, clockid_t clock, Time time), (lock, clock, Deadline(time)))
ROOFCAST_WAITING(pthread_timedjoin_np, (pthread_t thread, void** result, Time time), (thread, result, Deadline(time)))
ROOFCAST_WAITING(pthread_clockjoin_np, (pthread_t thread, void** result, clockid_t clock, Time time), (thread, result, clock, Deadline(time)))
ROOFCAST_WAITING(sem_timedwait, (void* semaphore, Time time), (semaphore, Deadline(time)))
ROOFCAST_WAITING(sem_clockwait, (void* semaphore, clockid_t clock, Time time), (semaphore, clock, Deadline(time)))
ROOFCAST_WAITING(cnd_timedwait, (void* condition, void* mutex, Time time), (condition, mutex, Deadline(time)))
ROOFCAST_WAITING(mtx_timedlock, (void* mutex, Time time), (mutex, Deadline(time)))
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace roofcast::runtime
