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
};

/// Checks the launch as the card would. The arguments come one by one, or else as `extra` says.
Work launching(const void* handle, const LaunchShape& shape, void** arguments, void** extra = nullptr);

std::int64_t dynamic_shared_limit_bytes(const Function& function);
int resident_blocks(const Function& function, int threads, size_t dynamic_shared_bytes);

}  // namespace roofcast::runtime
