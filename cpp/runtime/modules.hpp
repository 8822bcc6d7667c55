#pragma once

#include <map>
#include <optional>
#include <string>

#include "streams.hpp"

namespace roofcast::runtime {

struct Module;

struct Function {
  Module* module = nullptr;
  std::string symbol;
  std::optional<std::int64_t> dynamic_shared_limit_bytes{};
  int carveout_percent = -1;
  bool large_clusters = false;
  int cache_preference = 0;  ///< This is a cudaFuncCache.
  std::array<int, 3> required_cluster{};
  bool cluster_must_be_set = false;
  int cluster_policy = 0;

  // The recorder is asked on first use: a large library registers many thousands of kernels.
  int id = -1;
  messages::Function::Reply facts{};
  std::vector<messages::Function::Parameter> parameters{};
};

struct Module {
  std::string_view image;
  std::string own_image{};  ///< This is a copy, since the program may free its own.
  int id = -1;
  std::map<std::string, Function> functions{};
  int runtime_version = 0;  ///< It is 0 unless a runtime registered the module.
  std::optional<std::int64_t> constant_bytes{};
};

/// Finds it by its handle, or by the address of its stub in the host's code.
Function& function_of(const void* handle);

/// Also fetches its facts. Throws if the card has no code for it.
Function& described(const void* handle);

int module_id(Module& module);

/// This is CUDA's dim3.
struct Sides {
  unsigned x = 1, y = 1, z = 1;
};

struct LaunchShape {
  Sides grid;
  Sides block;
  size_t dynamic_shared_bytes = 0;
  std::optional<Sides> cluster{};
  bool cooperative = false;
  int carveout_percent = -1;
  bool dependent = false;  ///< It may start before the launch before it has ended.
};

/// This is the work of a launch.
struct KernelWork {
  const void* handle = nullptr;
  LaunchShape shape;
  messages::Launch launch;
  bool may_print = false;
  std::string bytes;               ///< These are the arguments, one after another.
  std::vector<void*> arguments{};  ///< They point into the bytes, once the program has asked for them.

  void operator()(const messages::Queue& queue) const;
};

/// Attributes that do not change the shape are left out.
void apply_attribute(LaunchShape& shape, int id, const AttributeValue& value);

/// Checks the launch as the card would. The arguments come one by one, or else as `extra` says.
Work launching(const void* handle, const LaunchShape& shape, void** arguments, void** extra = nullptr);

std::int64_t dynamic_shared_limit_bytes(const Function& function);
/// Returns what the program prefers for this kernel, or -1.
int carveout_percent_of(const Function& function);
/// Returns sides of 0 if the kernel demands no cluster.
Dim3 required_cluster_of(const Function& function);
/// Counts the blocks on an SM, or with `cluster_blocks` the clusters on the card.
int resident_blocks(const Function& function, int threads, size_t dynamic_shared_bytes, int cluster_blocks = 0);

}  // namespace roofcast::runtime
