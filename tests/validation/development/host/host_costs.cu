// Prints what CUDA's calls cost the host, and what waits, pitched copies and dependent launches take, in microseconds.
// nvcc -O2 -std=c++17 -arch=sm_90 host_costs.cu -lcublas
#include <cublas_v2.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

using Work = std::function<void()>;

__global__ void empty(float*, int, int) {}
__global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}
__global__ void dependent(long long before, long long after, bool early) {
  if (early) cudaTriggerProgrammaticLaunchCompletion();
  for (const long long start = clock64(); clock64() - start < before;) {
  }
  cudaGridDependencySynchronize();
  for (const long long start = clock64(); clock64() - start < after;) {
  }
}

double now() {
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Prints the medians of the host's time in the calls, and of the time until the card has ended too.
void measure(const std::string& name, int times, const Work& work, int rounds = 15) {
  std::vector<double> host, whole;
  for (int round = 0; round < rounds; ++round) {
    cudaDeviceSynchronize();
    const double start = now();
    for (int i = 0; i < times; ++i) work();
    host.push_back((now() - start) / times);
    cudaDeviceSynchronize();
    whole.push_back((now() - start) / times);
  }
  std::sort(host.begin(), host.end()), std::sort(whole.begin(), whole.end());
  std::printf("%s %.2f %.2f%s\n", name.c_str(), host[rounds / 2], whole[rounds / 2],
              cudaGetLastError() ? " failed" : "");
}

cudaGraphExec_t captured(cudaStream_t stream, const Work& work) {
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), work(), cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&runnable, graph);
  return runnable;
}

int main() {
  using std::to_string;
  constexpr size_t MiB = 1 << 20;
  const double first = now();
  cudaFree(nullptr);
  std::printf("context %.0f\n", now() - first);
  char *d, *e, *pinned;
  cudaMalloc(&d, 1024 * MiB), cudaMalloc(&e, 1024 * MiB), cudaMallocHost(&pinned, 256 * MiB);
  std::vector<char> pageable(64 * MiB, 1);
  cudaStream_t streams[8];
  for (auto& stream : streams) cudaStreamCreate(&stream);
  const cudaStream_t s = streams[0];
  cudaEvent_t timed, later, untimed;
  cudaEventCreate(&timed), cudaEventCreate(&later), cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
  const auto launch = [&](cudaStream_t stream) { empty<<<1, 32, 0, stream>>>(nullptr, 0, 0); };
  int number = 0;

  measure("get_device", 1000, [&] { cudaGetDevice(&number); });
  measure("launch", 200, [&] { launch(s); });
  measure("launch_default_stream", 200, [&] { launch(nullptr); });
  measure("launch_8_streams", 200, [&] { launch(streams[number++ % 8]); });
  measure("launch_once", 1, [&] { launch(s); }, 101);
  measure("launch_after_pause", 50, [&] {
    launch(s);
    for (const double t = now(); now() - t < 20;) {
    }
  });
  measure("idle_stream_wait", 200, [&] { cudaStreamSynchronize(s); });
  measure("idle_device_wait", 200, [&] { cudaDeviceSynchronize(); });
  measure("idle_query", 200, [&] { cudaStreamQuery(s); });
  measure("launch_stream_wait", 200, [&] { launch(s), cudaStreamSynchronize(s); });
  measure("launch_device_wait", 200, [&] { launch(s), cudaDeviceSynchronize(); });
  measure("two_launches_wait", 200, [&] { launch(s), launch(s), cudaStreamSynchronize(s); });
  measure("spin_40000_cycles", 100, [&] { spin<<<1, 32, 0, s>>>(40000); });
  measure("spin_40000_cycles_wait", 100, [&] { spin<<<1, 32, 0, s>>>(40000), cudaStreamSynchronize(s); });
  measure("record_timed", 200, [&] { cudaEventRecord(timed, s); });
  measure("record_untimed", 200, [&] { cudaEventRecord(untimed, s); });
  measure("record_and_stream_wait", 200,
          [&] { cudaEventRecord(untimed, s), cudaStreamWaitEvent(streams[1], untimed); });
  measure("record_and_wait", 200, [&] { cudaEventRecord(timed, s), cudaEventSynchronize(timed); });
  for (int launches : {0, 1, 2, 10}) {
    std::vector<float> times(101);
    for (float& ms : times) {
      cudaEventRecord(timed, s);
      for (int i = 0; i < launches; ++i) launch(s);
      cudaEventRecord(later, s), cudaEventSynchronize(later), cudaEventElapsedTime(&ms, timed, later);
    }
    std::sort(times.begin(), times.end());
    std::printf("events_round_%d_launches %.2f\n", launches, 1e3 * times[50]);
  }
  measure("memset", 200, [&] { cudaMemsetAsync(d, 0, 4, s); });
  measure("device_copy", 200, [&] { cudaMemcpyAsync(d, e, 4, cudaMemcpyDefault, s); });
  measure("device_copy_256MiB_synchronous", 1, [&] { cudaMemcpy(d, e, 256 * MiB, cudaMemcpyDefault); });
  for (size_t bytes : {size_t{4}, size_t{32} << 10, MiB, 16 * MiB}) {
    for (char* host : {pinned, pageable.data()}) {
      const std::string name = (host == pinned ? "pinned_" : "pageable_") + to_string(bytes);
      const int times = bytes < MiB ? 100 : 4;
      measure("up_async_" + name, times, [&] { cudaMemcpyAsync(d, host, bytes, cudaMemcpyDefault, s); });
      measure("down_async_" + name, times, [&] { cudaMemcpyAsync(host, d, bytes, cudaMemcpyDefault, s); });
      measure("up_" + name, times, [&] { cudaMemcpy(d, host, bytes, cudaMemcpyDefault); });
      measure("down_" + name, times, [&] { cudaMemcpy(host, d, bytes, cudaMemcpyDefault); });
    }
  }
  measure("launch_down_pageable", 100, [&] { launch(nullptr), cudaMemcpy(pageable.data(), d, 4, cudaMemcpyDefault); });
  for (size_t bytes : {size_t{4}, size_t{64} << 10, size_t{128} << 10, MiB})
    measure("spin_1ms_up_async_pageable_" + to_string(bytes), 1,
            [&] { spin<<<1, 32, 0, s>>>(2000000), cudaMemcpyAsync(d, pageable.data(), bytes, cudaMemcpyDefault, s); });
  measure("spin_1ms_up_pageable_4", 1,
          [&] { spin<<<1, 32>>>(2000000), cudaMemcpy(d, pageable.data(), 4, cudaMemcpyDefault); });
  for (size_t bytes : {size_t{1024}, 4 * MiB, 64 * MiB, 1024 * MiB}) {
    std::vector<void*> taken;
    const auto take = [&]() -> void** { return &taken.emplace_back(); };
    measure("malloc_" + to_string(bytes), 1, [&] { cudaMalloc(take(), bytes); }, 9);
    measure("free_" + to_string(bytes), 1, [&] { cudaFree(taken.back()), taken.pop_back(); }, 9);
    if (bytes > 64 * MiB) continue;
    measure("malloc_host_" + to_string(bytes), 1, [&] { cudaMallocHost(take(), bytes); }, 9);
    measure("free_host_" + to_string(bytes), 1, [&] { cudaFreeHost(taken.back()), taken.pop_back(); }, 9);
  }
  measure("malloc_free_async", 50, [&] {
    void* p;
    cudaMallocAsync(&p, MiB, s), cudaFreeAsync(p, s);
  });
  for (int used : {1, 4}) {
    cudaDeviceSynchronize();
    for (int i = 0; i < used; ++i) spin<<<1, 32, 0, streams[i]>>>(400000000);
    int queued = 0;
    for (double before = now(); queued < 100000 && (launch(streams[queued % used]), now() - before < 50000);
         before = now())
      ++queued;
    std::printf("queue_depth_%d_streams %d\n", used, queued);
  }
  for (int nodes : {1, 10, 100, 1000}) {
    const auto graph = captured(s, [&] {
      for (int i = 0; i < nodes; ++i) launch(s);
    });
    measure("graph_" + to_string(nodes), 4, [&] { cudaGraphLaunch(graph, s); });
    measure("graph_wait_" + to_string(nodes), 4, [&] { cudaGraphLaunch(graph, s), cudaStreamSynchronize(s); });
  }
  const auto branches = captured(s, [&] {
    cudaEventRecord(untimed, s);
    for (int i = 1; i < 8; ++i) cudaStreamWaitEvent(streams[i], untimed);
    for (int i = 0; i < 800; ++i) launch(streams[i % 8]);
    for (int i = 1; i < 8; ++i) cudaEventRecord(untimed, streams[i]), cudaStreamWaitEvent(s, untimed);
  });
  measure("graph_8_branches_of_100", 4, [&] { cudaGraphLaunch(branches, s); });
  for (int allowed : {0, 1}) {
    for (int form = 0; form < 4; ++form) {
      cudaLaunchAttribute attribute{cudaLaunchAttributeProgrammaticStreamSerialization};
      attribute.val.programmaticStreamSerializationAllowed = allowed;
      const cudaLaunchConfig_t configuration{132, 128, 0, s, &attribute, 1};
      const auto work = [&] {
        cudaLaunchKernelEx(&configuration, dependent, form == 3 ? 4000LL : 0LL, form > 0 ? 10000LL : 0LL, form != 2);
      };
      const std::string name = "dependent_" + to_string(allowed) +
                               (form == 0   ? "_empty"
                                : form == 1 ? "_long"
                                : form == 2 ? "_no_trigger"
                                            : "_prologue");
      const auto graph = captured(s, [&] {
        for (int i = 0; i < 100; ++i) work();
      });
      measure(name + "_stream", 200, work);
      measure(name + "_graph_of_100", 4, [&] { cudaGraphLaunch(graph, s); });
    }
  }
  for (size_t width : {4, 64, 200, 1000, 4000}) {
    const size_t rows = 100000, pitch = (width + 512) / 512 * 512, used = std::min(rows, 200 * MiB / width);
    const std::string name = to_string(used) + "_rows_of_" + to_string(width);
    measure("up_" + name, 2, [&] { cudaMemcpy2DAsync(d, pitch, pinned, width, width, used, cudaMemcpyDefault, s); }, 3);
    measure(
        "down_" + name, 2, [&] { cudaMemcpy2DAsync(pinned, width, d, pitch, width, used, cudaMemcpyDefault, s); }, 3);
    measure("device_" + name, 4, [&] { cudaMemcpy2DAsync(d, pitch, e, pitch, width, used, cudaMemcpyDefault, s); }, 3);
    measure("memset_" + name, 4, [&] { cudaMemset2DAsync(d, pitch, 0, width, used, s); }, 3);
  }
  cublasHandle_t blas;
  cublasCreate(&blas), cublasSetStream(blas, s);
  const float one = 1;
  for (auto type : {CUDA_R_32F, CUDA_R_16F})
    measure(type == CUDA_R_32F ? "gemm_f32" : "gemm_f16", 100, [&] {
      cublasGemmEx(blas, CUBLAS_OP_N, CUBLAS_OP_N, 128, 256, 128, &one, d, type, 128, d, type, 128, &one, e, type, 128,
                   CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    });
  measure("axpy", 100, [&] { cublasSaxpy(blas, 1024, &one, (float*)d, 1, (float*)e, 1); });
}
