#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "roofcast/toolchain/family.hpp"

namespace roofcast::toolchain {

/// Owns a running program. It and all that it started end with this object, or when a signal ends this process. A
/// ScratchFolder must exist meanwhile, since signals are watched only then.
class Child {
 public:
  struct Start {
    std::vector<std::string> words;        ///< The first is the program's path.
    std::vector<std::string> variables{};  ///< Each is NAME=value, and replaces an inherited one.
    std::string folder{};                  ///< If this is empty, it runs here.

    /// A tool has no input, writes to these two files, and leads a process group of its own.
    std::string output_file{};
    std::string errors_file{};

    /// A user's program instead shares our streams and our process group, so that it can read the terminal. Its
    /// processes are known by this one of the variables, whose value no others have.
    std::string mark{};
    bool output_to_errors = false;
  };

  explicit Child(Start start);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  Child(Child&&) = delete;
  Child& operator=(Child&&) = delete;

  [[nodiscard]] pid_t id() const { return id_; }

  /// Returns waitpid's status if the first process has ended.
  std::optional<int> status();

  /// Waits until the first process has ended, and returns waitpid's status.
  int wait();

  /// Lists the processes of a user's program that still run.
  [[nodiscard]] std::vector<Relative> family() const { return family_of(mark_); }

  /// Kills all of its processes. Any thread may call it.
  void kill_all() const;

 private:
  std::string mark_;
  pid_t id_ = 0;
  std::optional<int> status_;
};

}  // namespace roofcast::toolchain
