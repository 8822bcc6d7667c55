// This file has a kernel's attributes and occupancy.
#include "contexts.hpp"
#include "modules.hpp"

namespace roofcast::runtime {
namespace {

/// This is CUfunction_attribute, with which cudaFuncAttribute agrees.
enum FunctionAttribute : std::uint8_t {
  max_threads,
  shared_bytes,
  constant_bytes,
  local_bytes,
  registers,
  ptx_version,
  binary_version,
  cache_mode,
  max_dynamic_shared_bytes,
  carveout,
  cluster_must_be_set,
  cluster_x,
  cluster_y,
  cluster_z,
  non_portable_clusters,
  cluster_policy,
};

std::array<std::int64_t, cluster_policy + 1> attributes_of(const Function& function) {
  const messages::Function::Reply& facts = function.facts;
  const Dim3 cluster = required_cluster_of(function);
  return {facts.max_threads,
          facts.static_shared_bytes,
          function.module->constant_bytes.value_or(0),
          facts.local_bytes,
          facts.registers,
          facts.target,
          facts.binary_target,
          0,
          dynamic_shared_limit_bytes(function),
          function.carveout_percent,
          facts.cluster.count() > 0 || function.cluster_must_be_set ? 1 : 0,
          cluster.x,
          cluster.y,
          cluster.z,
          function.large_clusters ? 1 : 0,
          function.cluster_policy};
}

/// The module's variables are read only for a program that asks.
const Function& with_constants(const Function& function) {
  if (!function.module->constant_bytes) function.module->constant_bytes = ask(messages::Constants{function.module->id});
  return function;
}

void set_attribute(Function& function, int attribute, int value) {
  constexpr int last_cluster_policy = 2;
  switch (attribute) {
    case max_dynamic_shared_bytes:
      require(value >= 0 && value + function.facts.static_shared_bytes <= card().attributes[shared_opt_in_attribute]);
      function.dynamic_shared_limit_bytes = value;
      return;
    case carveout:
      return require(value >= -1 && value <= 100), put(&function.carveout_percent, value);
    case cluster_must_be_set:
      return put(&function.cluster_must_be_set, value != 0);
    case cluster_x:
    case cluster_y:
    case cluster_z:
      return require(value >= 0), put(&function.required_cluster[attribute - cluster_x], value);
    case non_portable_clusters:
      return put(&function.large_clusters, value != 0);
    case cluster_policy:
      return require(value >= 0 && value <= last_cluster_policy), put(&function.cluster_policy, value);
    default:
      throw Refusal(Status::invalid_value);
  }
}

struct FuncAttributes {
  size_t shared, constant, local;
  std::array<int, 13> rest;
};

}  // namespace

std::int64_t dynamic_shared_limit_bytes(const Function& function) {
  const std::int64_t fixed = function.facts.static_shared_bytes;
  if (!function.dynamic_shared_limit_bytes) return card().attributes[shared_attribute] - fixed;
  return std::min(*function.dynamic_shared_limit_bytes, card().attributes[shared_opt_in_attribute] - fixed);
}

int carveout_percent_of(const Function& function) {
  // The preferences are none, shared memory, L1, and equal shares.
  static constexpr std::array percent_of_preference{-1, 100, 0, 50};
  if (function.carveout_percent >= 0) return function.carveout_percent;
  return percent_of_preference[function.cache_preference != 0 ? function.cache_preference : cache_preference()];
}

Dim3 required_cluster_of(const Function& function) {
  const auto& [x, y, z] = function.required_cluster;
  return function.facts.cluster.count() > 0 ? function.facts.cluster : Dim3{x, y, z};
}

int resident_blocks(const Function& function, int threads, size_t dynamic_shared_bytes, int cluster_blocks) {
  require(threads > 0);
  if (dynamic_shared_bytes > dynamic_shared_limit_bytes(function)) return 0;
  if (threads > card().attributes[block_threads_attribute]) return 0;
  const messages::Resident question{function.id, threads, static_cast<std::int64_t>(dynamic_shared_bytes),
                                    carveout_percent_of(function), cluster_blocks};
  const auto [answer, is_new] = lasting<std::map<messages::Resident, int>>().try_emplace(question);
  if (is_new) answer->second = ask(question);
  return answer->second;
}

ROOFCAST_EXPORT int cudaFuncGetAttributes(void* result, const void* handle) {
  return runtime_call([&] {
    const auto all = attributes_of(with_constants(described(handle)));
    FuncAttributes attributes{static_cast<size_t>(all[shared_bytes]), static_cast<size_t>(all[constant_bytes]),
                              static_cast<size_t>(all[local_bytes])};
    attributes.rest[0] = static_cast<int>(all[max_threads]);
    std::copy(all.begin() + registers, all.end(), attributes.rest.begin() + 1);
    std::swap(attributes.rest[11], attributes.rest[12]);  // The last two have changed places.
    put(static_cast<FuncAttributes*>(result), attributes);
  });
}
ROOFCAST_EXPORT int cuFuncGetAttribute(int* value, unsigned attribute, const void* handle) {
  return driver_call([&] {
    require(attribute <= cluster_policy);
    const Function& function = described(handle);
    put(value, attributes_of(attribute == constant_bytes ? with_constants(function) : function)[attribute]);
  });
}
ROOFCAST_ALIAS(cuKernelGetAttribute, cuFuncGetAttribute);

ROOFCAST_EXPORT int cudaFuncSetAttribute(const void* handle, int attribute, int value) {
  return runtime_call([&] { set_attribute(function_of(handle), attribute, value); });
}
ROOFCAST_ALIAS(cudaKernelSetAttributeForDevice, cudaFuncSetAttribute);
ROOFCAST_EXPORT int cuKernelSetAttribute(int attribute, int value, const void* handle) {
  return driver_call([&] { set_attribute(function_of(handle), attribute, value); });
}
ROOFCAST_EXPORT int cudaFuncSetCacheConfig(const void* handle, unsigned preference) {
  return runtime_call(
      [&] { require(preference <= last_cache_preference), put(&function_of(handle).cache_preference, preference); });
}

ROOFCAST_EXPORT int cudaFuncGetName(const char** name, const void* handle) {
  return runtime_call([&] { put(name, function_of(handle).symbol.c_str()); });
}

ROOFCAST_EXPORT int cudaFuncGetParamInfo(const void* handle, size_t index, size_t* offset, size_t* bytes) {
  return runtime_call([&] {
    const auto& parameters = described(handle).parameters;
    require(index < parameters.size());
    put(offset, parameters[index].offset_bytes), put_if_wanted(bytes, parameters[index].bytes);
  });
}

ROOFCAST_EXPORT int cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* handle, int threads,
                                                                  size_t dynamic_shared_bytes) {
  return runtime_call([&] { put(blocks, resident_blocks(described(handle), threads, dynamic_shared_bytes)); });
}
ROOFCAST_ALIAS(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, cudaOccupancyMaxActiveBlocksPerMultiprocessor);

ROOFCAST_EXPORT int cudaOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, const void* handle, int blocks,
                                                              int threads) {
  return runtime_call([&] {
    const Function& function = described(handle);
    size_t fits = 0;
    for (size_t bit = size_t{1} << 20; bit > 0; bit /= 2) {
      if (resident_blocks(function, threads, fits + bit) >= blocks) fits += bit;
    }
    // The driver's answer includes what it reserves for each block itself.
    const size_t reserved_bytes = fits > 0 ? card().attributes[reserved_shared_attribute] : 0;
    put(bytes, std::min<size_t>(fits + reserved_bytes, dynamic_shared_limit_bytes(function)));
  });
}

/// Chooses the largest block among those that keep the most threads resident.
ROOFCAST_EXPORT int cuOccupancyMaxPotentialBlockSize(int* grid, int* block, const void* handle,
                                                     size_t (*shared_for)(int), size_t shared, int limit) {
  return driver_call([&] {
    const Function& function = described(handle);
    const int most = limit > 0 ? std::min(limit, function.facts.max_threads) : function.facts.max_threads;
    int best = 0;
    for (int threads = most; threads > 0; threads = (threads - 1) / warp_size * warp_size) {
      const int blocks = resident_blocks(function, threads, shared_for != nullptr ? shared_for(threads) : shared);
      if (blocks * threads <= best) continue;
      best = blocks * threads;
      put(block, threads), put(grid, blocks * card().attributes[sm_count_attribute]);
    }
  });
}
ROOFCAST_ALIAS(cuOccupancyMaxPotentialBlockSizeWithFlags, cuOccupancyMaxPotentialBlockSize);

}  // namespace roofcast::runtime
