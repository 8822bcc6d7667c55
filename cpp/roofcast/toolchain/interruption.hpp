// A signal that ends this process must not leave children running or temporary folders behind. Signals are watched
// only while such a folder exists, so at other times the library leaves a program's handlers alone.
#pragma once

#include <functional>
#include <string>

namespace roofcast::toolchain {

class Child;

void remove_if_interrupted(const std::string& folder);
void forget_folder(const std::string& folder);

/// Calls `spawn`, which starts the child, so that no signal can come between its start and its being watched.
void start_watched(const Child& child, const std::function<void()>& spawn);
void forget_child(const Child& child);

/// While one exists, SIGINT and SIGTERM end nothing and are only noted, so that its owner can stop in good order.
/// Some folder must be registered meanwhile.
class StopRequests {
 public:
  StopRequests();
  ~StopRequests();
  StopRequests(const StopRequests&) = delete;
  StopRequests& operator=(const StopRequests&) = delete;
  StopRequests(StopRequests&&) = delete;
  StopRequests& operator=(StopRequests&&) = delete;

  [[nodiscard]] bool any() const;

 private:
  unsigned earlier_count_;
};

}  // namespace roofcast::toolchain
