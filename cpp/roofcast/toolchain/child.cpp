#include "roofcast/toolchain/child.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <set>
#include <system_error>

#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/toolchain/interruption.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS declares it nowhere.

namespace roofcast::toolchain {
namespace {

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> child_environment(const std::vector<std::string>& replacements) {
  std::vector<std::string> variables = replacements;
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const auto same_name = [&](const std::string& other) { return before(other, "=") == before(*inherited, "="); };
    if (std::none_of(replacements.begin(), replacements.end(), same_name)) variables.emplace_back(*inherited);
  }
  return variables;
}

pid_t spawn(Child::Start& start) {
  std::vector<std::string> variables = child_environment(start.variables);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (start.mark.empty()) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, start.output_file.c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, start.errors_file.c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  }
  if (start.output_to_errors) posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  if (!start.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, start.folder.c_str());
  pid_t child = 0;
  const int problem = posix_spawn(&child, start.words[0].c_str(), &actions, &attributes, c_strings(start.words).data(),
                                  c_strings(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (problem != 0) fail("cannot run {}: {}", start.words[0], std::generic_category().message(problem));
  return child;
}

/// Tells whether the process is our child and not yet waited for. After that its number may be another's.
bool is_unreaped(pid_t id) {
  siginfo_t info{};
  return waitid(P_PID, id, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

}  // namespace

Child::Child(Start start) : mark_(start.mark) {
  start_watched(*this, [&] { id_ = spawn(start); });
}

Child::~Child() {
  kill_all();
  wait();
  forget_child(*this);
}

std::optional<int> Child::status() {
  if (int status = 0; !status_ && waitpid(id_, &status, WNOHANG) != 0) status_ = status;
  return status_;
}

int Child::wait() {
  if (status_) return *status_;
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  return status_.emplace(status);
}

void Child::kill_all() const {
  // All are stopped first, so that none starts another unseen, or goes on to its next command when its child dies.
  std::set<pid_t> stopped;
  for (bool more = !mark_.empty(); more;) {
    more = false;
    for (const Relative& relative : family()) {
      if (!stopped.insert(relative.id).second) continue;
      kill(relative.id, SIGSTOP);
      more = true;
    }
  }
  if (is_unreaped(id_)) kill(mark_.empty() ? -id_ : id_, SIGKILL);
  for (const pid_t id : stopped) kill(id, SIGKILL);
}

}  // namespace roofcast::toolchain
