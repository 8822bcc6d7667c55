#include "memory.hpp"
#include "modules.hpp"
#include "ranges/ranges.hpp"
#include "shared_pages.hpp"

namespace roofcast::runtime {
namespace {

constexpr int portable_cluster_blocks = 8;

Dim3 dim3_of(const Sides& sides) { return {sides.x, sides.y, sides.z}; }

bool within_sides(const Sides& sides, Attribute first_limit) {
  const auto within = [&](unsigned side, int axis) {
    return side >= 1 && side <= card().attributes[first_limit + axis];
  };
  return within(sides.x, 0) && within(sides.y, 1) && within(sides.z, 2);
}

Dim3 cluster_of(const Function& function, const LaunchShape& shape) {
  const Dim3 required = required_cluster_of(function);
  return shape.cluster ? dim3_of(*shape.cluster) : required.count() > 0 ? required : Dim3{1, 1, 1};
}

int largest_cluster(const Function& function) {
  return card().attributes[cluster_attribute] == 0 ? 1 : portable_cluster_blocks << int{function.large_clusters};
}

void check_cluster(const Function& function, const LaunchShape& shape) {
  const Dim3 grid = dim3_of(shape.grid), cluster = cluster_of(function, shape),
             required = required_cluster_of(function);
  require(cluster.count() >= 1 && cluster.count() <= largest_cluster(function) && grid.x % cluster.x == 0 &&
              grid.y % cluster.y == 0 && grid.z % cluster.z == 0,
          Status::invalid_cluster);
  require(required.count() > 0 ? cluster == required : shape.cluster || !function.cluster_must_be_set,
          Status::invalid_cluster);
}

void check_launch(const Function& function, const LaunchShape& shape) {
  constexpr int cuda_13 = 13000;
  const Dim3 grid = dim3_of(shape.grid), block = dim3_of(shape.block);
  // CUDA 13's runtime hands on the driver's answer, where earlier ones have an error of their own.
  require(within_sides(shape.grid, grid_sides_attribute) && within_sides(shape.block, block_sides_attribute) &&
              block.count() <= card().attributes[block_threads_attribute],
          function.module->runtime_version >= cuda_13 ? Status::invalid_value : Status::invalid_configuration);
  if (block.count() > function.facts.max_threads) {
    const bool registers_suffice = resident_blocks(function, static_cast<int>(block.count()), 0) > 0;
    throw Refusal(registers_suffice ? Status::invalid_value : Status::out_of_resources);
  }
  require(shape.dynamic_shared_bytes <= dynamic_shared_limit_bytes(function));
  check_cluster(function, shape);
  if (!shape.cooperative) return;
  const std::int64_t resident = resident_blocks(function, static_cast<int>(block.count()), shape.dynamic_shared_bytes);
  require(grid.count() <= resident * card().attributes[sm_count_attribute], Status::cooperative_too_large);
}

std::string argument_bytes(const Function& function, void** arguments, void** extra) {
  constexpr Address buffer_key = 1;
  const char* buffer = nullptr;
  for (; extra != nullptr && *extra != nullptr; extra += 2) {
    if (address_of(extra[0]) == buffer_key) buffer = static_cast<const char*>(extra[1]);
  }
  require(function.parameters.empty() || arguments != nullptr || buffer != nullptr);
  std::string bytes;
  for (const auto& [offset, size] : function.parameters)
    bytes.append(arguments != nullptr ? static_cast<const char*>(*arguments++) : buffer + offset, size);
  return bytes;
}

struct LaunchAttribute {
  int id;
  alignas(8) AttributeValue value;
};

/// This is cudaLaunchConfig_t with size_t, and CUlaunchConfig with unsigned.
template <class Size>
struct Configuration {
  Sides grid, block;
  Size dynamic_shared_bytes;
  Stream* stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

template <class Size>
LaunchShape shape_of(const void* configuration) {
  const auto& own = given<Configuration<Size>>(configuration);
  LaunchShape shape{own.grid, own.block, own.dynamic_shared_bytes};
  require(own.attributes != nullptr || own.attribute_count == 0);
  for (unsigned i = 0; i < own.attribute_count; ++i)
    apply_attribute(shape, own.attributes[i].id, own.attributes[i].value);
  return shape;
}

template <class Size>
void launch_configured(const void* configuration, const void* handle, void** arguments, void** extra) {
  const Work work = launching(handle, shape_of<Size>(configuration), arguments, extra);
  submit(static_cast<const Configuration<Size>*>(configuration)->stream, work);
}

int resident_clusters(const void* handle, const LaunchShape& shape) {
  const Function& function = described(handle);
  check_cluster(function, shape);
  return resident_blocks(function, static_cast<int>(dim3_of(shape.block).count()), shape.dynamic_shared_bytes,
                         static_cast<int>(cluster_of(function, shape).count()));
}

struct Pushed {
  Sides grid, block;
  size_t dynamic_shared_bytes;
  Stream* stream;
};

/// A launch's arguments may launch kernels themselves.
thread_local std::array<Pushed, 16> pushed;
thread_local size_t pushed_count = 0;

}  // namespace

void apply_attribute(LaunchShape& shape, int id, const AttributeValue& value) {
  enum : std::uint8_t { cooperative_id = 2, cluster_id = 4, dependent_id = 6, carveout_id = 14 };
  if (id == cooperative_id) shape.cooperative = value[0] != 0;
  if (id == cluster_id && (value[0] | value[1] | value[2]) != 0) shape.cluster = {value[0], value[1], value[2]};
  if (id == dependent_id) shape.dependent = value[0] != 0;
  if (id == carveout_id) shape.carveout_percent = static_cast<int>(value[0]);
}

void KernelWork::operator()(const messages::Queue& queue) const {
  share_host_memory_in(bytes);
  hand_over_pages();
  if (may_print) expect_printing();
  messages::Queue own = queue;
  own.dependent = shape.dependent;
  send(launch, own, bytes);
}

Work launching(const void* handle, const LaunchShape& shape, void** arguments, void** extra) {
  const Function& function = described(handle);
  try {
    check_launch(function, shape);
  } catch (const Refusal& refusal) {
    send(messages::Remark{messages::Remark::Kind::refused}, {}, function.symbol + '\n' + text_of(refusal.status));
    throw;
  }
  const messages::Launch launch{function.id,
                                dim3_of(shape.grid),
                                dim3_of(shape.block),
                                cluster_of(function, shape),
                                static_cast<std::int64_t>(shape.dynamic_shared_bytes),
                                shape.carveout_percent >= 0 ? shape.carveout_percent : carveout_percent_of(function)};
  return KernelWork{handle, shape, launch, function.facts.may_print, argument_bytes(function, arguments, extra)};
}

ROOFCAST_EXPORT unsigned __cudaPushCallConfiguration(Sides grid, Sides block, size_t shared, Stream* stream) {
  pushed[pushed_count++ % pushed.size()] = {grid, block, shared, stream};
  return 0;
}
ROOFCAST_EXPORT int __cudaPopCallConfiguration(Sides* grid, Sides* block, size_t* shared, Stream** stream) {
  const Pushed& last = pushed[--pushed_count % pushed.size()];
  *grid = last.grid, *block = last.block, *shared = last.dynamic_shared_bytes, *stream = last.stream;
  return 0;
}

ROOFCAST_EXPORT int cudaLaunchKernel(const void* handle, Sides grid, Sides block, void** arguments, size_t shared,
                                     Stream* stream) {
  note_caller();
  return runtime_call([&] { submit(stream, launching(handle, {grid, block, shared}, arguments)); });
}
ROOFCAST_EXPORT int cudaLaunchCooperativeKernel(const void* handle, Sides grid, Sides block, void** arguments,
                                                size_t shared, Stream* stream) {
  return runtime_call([&] { submit(stream, launching(handle, {grid, block, shared, {}, true}, arguments)); });
}
ROOFCAST_EXPORT int cudaLaunchKernelExC(const void* configuration, const void* handle, void** arguments) {
  return runtime_call([&] { launch_configured<size_t>(configuration, handle, arguments, nullptr); });
}
ROOFCAST_ALIAS(__cudaLaunchKernel, cudaLaunchKernel);

ROOFCAST_EXPORT int cuLaunchKernel(const void* handle, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x,
                                   unsigned y, unsigned z, unsigned shared, Stream* stream, void** arguments,
                                   void** extra) {
  note_caller();
  return driver_call(
      [&] { submit(stream, launching(handle, {{grid_x, grid_y, grid_z}, {x, y, z}, shared}, arguments, extra)); });
}
ROOFCAST_EXPORT int cuLaunchCooperativeKernel(const void* handle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                              unsigned x, unsigned y, unsigned z, unsigned shared, Stream* stream,
                                              void** arguments) {
  return driver_call(
      [&] { submit(stream, launching(handle, {{grid_x, grid_y, grid_z}, {x, y, z}, shared, {}, true}, arguments)); });
}
ROOFCAST_EXPORT int cuLaunchKernelEx(const void* configuration, const void* handle, void** arguments, void** extra) {
  note_caller();
  return driver_call([&] { launch_configured<unsigned>(configuration, handle, arguments, extra); });
}

ROOFCAST_EXPORT int cudaOccupancyMaxActiveClusters(int* clusters, const void* handle, const void* configuration) {
  return runtime_call([&] { put(clusters, resident_clusters(handle, shape_of<size_t>(configuration))); });
}
ROOFCAST_EXPORT int cuOccupancyMaxActiveClusters(int* clusters, const void* handle, const void* configuration) {
  return driver_call([&] { put(clusters, resident_clusters(handle, shape_of<unsigned>(configuration))); });
}
ROOFCAST_EXPORT int cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* handle) {
  return runtime_call([&] {
    const Function& function = described(handle);
    const std::int64_t required = required_cluster_of(function).count();
    put(blocks, required > 0 ? required : largest_cluster(function));
  });
}

}  // namespace roofcast::runtime
