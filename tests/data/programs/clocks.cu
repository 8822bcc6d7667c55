// Scenes that read clocks, wait with deadlines and overlap work. Each prints lines of a name and a number.
#include <semaphore.h>
#include <sys/time.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <ctime>
#include <future>
#include <string>
#include <thread>

extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();

using namespace std::chrono_literals;

__global__ void spin(float* x, int steps) {
  float value = x[threadIdx.x];
  for (int i = 0; i < steps; ++i) value = value * value + 1;
  x[threadIdx.x] = value;
}

template <class Clock>
double seconds_of() {
  return std::chrono::duration<double>(Clock::now().time_since_epoch()).count();
}

template <class Work>
void show_seconds(const char* name, Work work) {
  const double start = seconds_of<std::chrono::steady_clock>();
  work();
  std::printf("%s %g\n", name, seconds_of<std::chrono::steady_clock>() - start);
}

void read_clocks(float* x) {
  timeval before, after;
  cudaEvent_t start, end;
  float milliseconds = 0;
  cudaEventCreate(&start), cudaEventCreate(&end);
  const double system = seconds_of<std::chrono::system_clock>(), cpu = std::clock(), whole = std::time(nullptr);
  gettimeofday(&before, nullptr), cudaEventRecord(start);
  show_seconds("launching", [&] {
    for (int i = 0; i < 100; ++i) spin<<<1, 32>>>(x, 100'000'000);
  });
  show_seconds("steady", [&] { cudaEventRecord(end), cudaDeviceSynchronize(); });
  gettimeofday(&after, nullptr), cudaEventElapsedTime(&milliseconds, start, end);
  std::printf("system %g\nclock %g\ntime %g\ngettimeofday %g\nevents %g\n",
              seconds_of<std::chrono::system_clock>() - system, (std::clock() - cpu) / CLOCKS_PER_SEC,
              std::time(nullptr) - whole, after.tv_sec - before.tv_sec + 1e-6 * (after.tv_usec - before.tv_usec),
              milliseconds / 1e3);
}

// The program's clock first gets ahead of the system's or falls behind it, as the length of the kernel decides.
void wait_for_deadlines(float* x, int steps) {
  spin<<<1, 32>>>(x, steps), cudaDeviceSynchronize();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::promise<void> never;
  sem_t semaphore;
  sem_init(&semaphore, 0, 0);
  const auto in_50ms = [](clockid_t clock) {
    timespec time;
    clock_gettime(clock, &time);
    return timespec{time.tv_sec + (time.tv_nsec >= 950'000'000), (time.tv_nsec + 50'000'000) % 1'000'000'000};
  };
  timespec deadline;
  show_seconds("sleep", [] { std::this_thread::sleep_for(50ms); });
  show_seconds("condition", [&] { std::condition_variable().wait_for(lock, 50ms); });
  show_seconds("system", [&] { std::condition_variable().wait_until(lock, std::chrono::system_clock::now() + 50ms); });
  show_seconds("future", [&] { never.get_future().wait_for(50ms); });
  show_seconds("semaphore", [&] { sem_timedwait(&semaphore, &(deadline = in_50ms(CLOCK_REALTIME))); });
  show_seconds("until", [&] {
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(deadline = in_50ms(CLOCK_MONOTONIC)), nullptr);
  });
}

// Two equal kernels run in two streams, with something between them that may or may not order them.
void run_pair(float* x, const std::string& between) {
  cudaStream_t first, second;
  cudaEvent_t event;
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  void* other;
  cudaStreamCreate(&first), cudaStreamCreate(&second), cudaEventCreate(&event), cudaMalloc(&other, 4);
  const auto launch = [&](cudaStream_t stream) { spin<<<1, 32, 0, stream>>>(x, 1'000'000); };
  if (between == "threads") return launch(cudaStreamPerThread), std::thread(launch, cudaStreamPerThread).join();
  const bool captured = between == "branches" || between == "chain";
  if (captured) cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  if (between == "branches") cudaEventRecord(event, first);
  launch(first);
  if (between != "branches") cudaEventRecord(event, first);
  if (captured) cudaStreamWaitEvent(second, event);
  if (between == "free") cudaFree(other);
  if (between == "peek") std::printf("ready %d\n", cudaStreamQuery(first) == cudaSuccess);
  while (between == "stream_query" && cudaStreamQuery(first) == cudaErrorNotReady) continue;
  while (between == "event_query" && cudaEventQuery(event) == cudaErrorNotReady) continue;
  launch(second);
  if (!captured) return;
  cudaEventRecord(event, second), cudaStreamWaitEvent(first, event), cudaStreamEndCapture(first, &graph);
  cudaGraphInstantiate(&runnable, graph), cudaGraphLaunch(runnable, first);
}

int main(int /*count*/, char** words) {
  const std::string scene = words[1];
  float* x;
  cudaMalloc(&x, 1024);
  if (scene == "clocks") read_clocks(x);
  if (scene == "deadlines") wait_for_deadlines(x, std::stoi(words[2]));
  if (scene == "pair") run_pair(x, words[2]);
  if (scene == "launches") {
    cudaProfilerStart();
    for (int i = 0; i < 2000; ++i) spin<<<1, 32>>>(x, 1);
    cudaDeviceSynchronize(), cudaProfilerStop();
  }
  return cudaGetLastError();
}
