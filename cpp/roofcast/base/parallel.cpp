#include "roofcast/base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <thread>
#include <vector>

#include "roofcast/base/format.hpp"

namespace roofcast {

void run_in_parallel(std::size_t count, int threads,
                     const std::function<void(std::size_t task, const std::function<bool()>& stopped)>& task,
                     const std::function<void()>& watch) {
  constexpr int most_threads = 4096;
  constexpr std::chrono::milliseconds watch_interval{50};
  if (threads < 0 || threads > most_threads) fail("threads must be from 1 to {}, not {}", most_threads, threads);
  const std::size_t wanted = threads > 0 ? threads : std::max(1U, std::thread::hardware_concurrency());

  std::atomic<std::size_t> next{0};
  std::atomic<bool> stop{false};
  const std::function<bool()> stopped = [&] { return stop.load(); };
  const auto stopping_on_failure = [&](const auto& work) {
    try {
      work();
    } catch (...) {
      stop = true;
      throw;
    }
  };
  const auto take_tasks = [&] {
    for (std::size_t index = next++; index < count && !stop; index = next++) task(index, stopped);
  };

  std::vector<std::future<void>> workers;  // Each waits for its thread when it is destroyed.
  stopping_on_failure([&] {
    while (workers.size() < std::min(wanted, count)) {
      workers.push_back(std::async(std::launch::async, [&] { stopping_on_failure(take_tasks); }));
    }
    for (std::future<void>& worker : workers) {
      while (worker.wait_for(watch_interval) == std::future_status::timeout) watch();
      worker.get();
    }
  });
}

}  // namespace roofcast
