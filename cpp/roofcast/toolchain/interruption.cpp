#include "roofcast/toolchain/interruption.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <mutex>
#include <set>
#include <thread>

#include "roofcast/base/format.hpp"
#include "roofcast/toolchain/child.hpp"

namespace roofcast::toolchain {
namespace {

constexpr std::array ending_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT};

/// A handler may do next to nothing, so it sends the signal's number down a pipe to a thread that cleans up.
struct Watch {
  pid_t owner = getpid();
  std::array<int, 2> pipe{};
  std::atomic<int> listeners = 0;  ///< This counts the StopRequests.
  std::atomic<unsigned> stop_requests = 0;
  std::mutex starting;  ///< This guards the thread and the handlers.
  std::thread cleaner;
  std::mutex listing;  ///< This guards the two sets.
  std::set<std::string> folders;
  std::set<const Child*> children;
};

std::atomic<Watch*> current_watch;
std::array<struct sigaction, NSIG> earlier_actions;

bool is_stop_request(const Watch& watch, int number) {
  return watch.listeners > 0 && (number == SIGINT || number == SIGTERM);
}

void on_ending_signal(int number, siginfo_t* info, void* context) {
  const int interrupted_errno = errno;
  Watch* watch = current_watch;
  if (is_stop_request(*watch, number) && watch->owner == getpid()) {
    ++watch->stop_requests;
    return;
  }
  const auto byte = static_cast<char>(number);
  const bool passed_on = watch->owner == getpid() && write(watch->pipe[1], &byte, 1) == 1;
  const struct sigaction& earlier = earlier_actions[number];
  if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(number, info, context);
  } else if (earlier.sa_handler != SIG_DFL) {
    if (earlier.sa_handler != SIG_IGN) earlier.sa_handler(number);
  } else if (!passed_on) {  // A forked child has no cleaner.
    signal(number, SIG_DFL);
    raise(number);
  }
  errno = interrupted_errno;
}

/// Runs until it reads 0. Where the program has a handler of its own, that decides whether the process ends.
void clean_up_on_signals(Watch& watch) {
  constexpr int removal_attempts = 20;  // A killed tool may still finish a write.
  for (char number = -1; number != 0;) {
    if (read(watch.pipe[0], &number, 1) != 1 || number == 0) continue;
    const std::lock_guard lock(watch.listing);
    for (const Child* child : watch.children) child->kill_all();
    if (earlier_actions[number].sa_handler != SIG_DFL) continue;
    for (const Child* child : watch.children) waitpid(child->id(), nullptr, 0);
    for (const std::string& folder : watch.folders) {
      std::error_code problem;
      for (int i = 0; i == 0 || (problem && i < removal_attempts); ++i) std::filesystem::remove_all(folder, problem);
    }
    signal(number, SIG_DFL);
    raise(number);
  }
}

/// A forked child starts afresh. A watch is never deleted, because a handler may be reading it.
Watch& own_watch() {
  Watch* known = current_watch;
  if (known != nullptr && known->owner == getpid()) return *known;
  auto fresh = std::make_unique<Watch>();
  if (pipe(fresh->pipe.data()) != 0) fail("cannot make a pipe: {}", std::generic_category().message(errno));
  for (const int end : fresh->pipe) fcntl(end, F_SETFD, FD_CLOEXEC);
  if (current_watch.compare_exchange_strong(known, fresh.get())) return *fresh.release();
  for (const int end : fresh->pipe) close(end);
  return *known;
}

struct sigaction action_on(int number) {
  struct sigaction action{};
  sigaction(number, nullptr, &action);
  return action;
}

/// Takes over the signals that are wanted now, and hands back the others.
void set_handlers(const Watch& watch, bool watching) {
  struct sigaction own{};
  own.sa_sigaction = on_ending_signal;
  own.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int number : ending_signals) {
    const struct sigaction present = action_on(number);
    if (present.sa_sigaction != on_ending_signal) earlier_actions[number] = present;
    const auto earlier = earlier_actions[number].sa_handler;
    // Tools have their own process groups, which Ctrl-C does not reach, so it is passed on even where it is handled.
    const bool wanted = is_stop_request(watch, number) || (number == SIGINT ? earlier != SIG_IGN : earlier == SIG_DFL);
    sigaction(number, watching && wanted ? &own : &earlier_actions[number], nullptr);
  }
}

void count_listener(Watch& watch, int change) {
  const std::lock_guard starting(watch.starting);
  watch.listeners += change;
  set_handlers(watch, watch.cleaner.joinable());
}

}  // namespace

void remove_if_interrupted(const std::string& folder) {
  Watch& watch = own_watch();
  const std::lock_guard starting(watch.starting);
  if (!watch.cleaner.joinable()) {
    watch.cleaner = std::thread(clean_up_on_signals, std::ref(watch));
    set_handlers(watch, true);
  }
  const std::lock_guard lock(watch.listing);
  watch.folders.insert(folder);
}

void forget_folder(const std::string& folder) {
  Watch* watch = current_watch;
  if (watch->owner != getpid()) return;
  const std::lock_guard starting(watch->starting);
  std::unique_lock lock(watch->listing);
  if (watch->folders.erase(folder) == 0 || !watch->folders.empty()) return;
  lock.unlock();
  set_handlers(*watch, false);
  if (write(watch->pipe[1], "", 1) == 1) watch->cleaner.join();
}

void start_watched(const Child& child, const std::function<void()>& spawn) {
  Watch& watch = own_watch();
  const std::lock_guard lock(watch.listing);
  spawn();
  watch.children.insert(&child);
}

void forget_child(const Child& child) {
  Watch& watch = *current_watch;
  const std::lock_guard lock(watch.listing);
  watch.children.erase(&child);
}

StopRequests::StopRequests() : earlier_count_(own_watch().stop_requests) { count_listener(own_watch(), 1); }

StopRequests::~StopRequests() { count_listener(*current_watch, -1); }

bool StopRequests::any() const { return current_watch.load()->stop_requests != earlier_count_; }

}  // namespace roofcast::toolchain
