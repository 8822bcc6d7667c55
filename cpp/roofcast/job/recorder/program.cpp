#include "roofcast/job/recorder/program.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <system_error>

#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"

extern char** environ;  // macOS declares it nowhere

namespace roofcast::recorder {
namespace {

/// Programs may run on several threads at once, and share the handlers.
struct Interruptions {
  static constexpr std::array numbers{SIGINT, SIGTERM};

  void watch() {
    const std::lock_guard lock(mutex);
    if (programs++ > 0) return;
    seen = false;
    struct sigaction noting{};
    noting.sa_handler = [](int) { seen = true; };
    noting.sa_flags = SA_RESTART;
    for (std::size_t i = 0; i < numbers.size(); ++i) sigaction(numbers[i], &noting, &earlier[i]);
  }

  void unwatch() {
    const std::lock_guard lock(mutex);
    if (--programs > 0) return;
    for (std::size_t i = 0; i < numbers.size(); ++i) sigaction(numbers[i], &earlier[i], nullptr);
  }

  static inline std::atomic<bool> seen = false;
  std::mutex mutex;
  int programs = 0;
  std::array<struct sigaction, numbers.size()> earlier{};
} interruptions;

std::vector<char*> terminated_pointers(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::transform(strings.begin(), strings.end(), pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

}  // namespace

Program::Program(std::vector<std::string> command, const std::vector<std::string>& variables, bool output_to_errors) {
  std::vector<std::string> environment = variables;
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string name = std::string(before(*inherited, "=")) + '=';
    if (std::none_of(variables.begin(), variables.end(), [&](const std::string& own) { return own.starts_with(name); }))
      environment.emplace_back(*inherited);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (output_to_errors) posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  interruptions.watch();
  const int problem = posix_spawn(&id_, command[0].c_str(), &actions, nullptr, terminated_pointers(command).data(),
                                  terminated_pointers(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (problem == 0) return;
  interruptions.unwatch();
  fail("cannot run {}: {}", command[0], std::generic_category().message(problem));
}

Program::~Program() {
  stop();
  interruptions.unwatch();
}

std::optional<int> Program::status() {
  if (int status = 0; !status_ && waitpid(id_, &status, WNOHANG) != 0) status_ = status;
  return status_;
}

void Program::stop() {
  if (status()) return;
  kill(id_, SIGKILL);
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  status_ = status;
}

bool Program::interrupted() { return Interruptions::seen; }

}  // namespace roofcast::recorder
