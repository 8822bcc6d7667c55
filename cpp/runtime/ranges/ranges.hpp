// This folder tells the recorder which ranges (job/ranges.hpp) a program's work lies in, and whose code it runs.
//
// nvtx.cpp is the tool that NVTX's headers load. pytorch.cpp observes PyTorch's operators, and python_stack.cpp reads
// the modules and the user's line from Python's frames. So no Python code is added to the program, and neither its own
// profiler nor torch.compile notices anything. open_ranges.cpp keeps what is open, and sends it ahead of the work.
#pragma once

#include <string>

#include "roofcast/job/ranges.hpp"
#include "runtime.hpp"

namespace roofcast::runtime {

/// Sends the open ranges if the message is work or a wait, and they have changed. The caller holds the lock.
void send_ranges_ahead_of(const messages::Message& message);

/// A launch or wait that Python asks for outside any operator gets its modules and line. The caller holds no lock.
void note_caller();

/// Tells whether device code at this address belongs to a library, and not to the user.
bool is_installed_code(const void* image);

/// Finds PyTorch's functions, if this library, which is about to start, is the one that brings its kernels.
void look_for_pytorch(const char* library);

// The rest is for this folder alone.

/// A site is a module or a line, within the modules around it. Sites last, and equal ones are one object.
struct Site {
  const Site* parent = nullptr;
  RangeKind kind = RangeKind::module;
  std::string name;
  std::string type{};

  auto operator<=>(const Site&) const = default;
};

/// Returns null outside Python. It takes Python's lock, so the caller holds no other.
const Site* python_site();

/// A marked range is closed by its key, or else as its thread's latest of the same domain.
struct Marking {
  const void* domain = nullptr;
  std::uint64_t key = 0;
  bool of_process = false;  ///< It holds the work of all threads.
};
/// These return how many ranges the thread has open in that domain, without this one.
int open_marked(const Marking& marking, std::string_view name);
int close_marked(const Marking& marking);

/// The operators that one thread is in.
struct Operators {
  struct Open {
    const void* key = nullptr;
    std::uint64_t serial = 0;
    RangeKind kind = RangeKind::operation;
    const Site* site = nullptr;
    std::array<char, 96> name{};
  };

  void open(const void* key, RangeKind kind, std::string_view name, const Site* site);
  void close(const void* key);
  [[nodiscard]] Open* innermost() { return depth == 0 ? nullptr : &levels[depth - 1]; }
  [[nodiscard]] bool in_backward() const { return depth > 0 && levels[0].kind == RangeKind::backward; }
  /// Such an operator runs no Python code, and may hold PyTorch's locks.
  [[nodiscard]] bool in_builtin() const;

  std::array<Open, 12> levels;
  int depth = 0;
  const Site* caller = nullptr;  ///< This is of the next work, from `note_caller`.
};
Operators& operators();

/// Starts to observe PyTorch, if it has been found.
void observe_pytorch();

/// Tells whether this process has begun to use CUDA. Until then, and in a forked child, nothing is sent for ranges
/// alone.
bool sends_ranges();

}  // namespace roofcast::runtime
