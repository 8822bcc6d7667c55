#include "node_parameters.hpp"

#include "arrays.hpp"
#include "forms.hpp"
#include "modules.hpp"

namespace roofcast::runtime {
namespace {

struct KernelParameters {
  const void* function;
  Sides grid, block;
  unsigned dynamic_shared_bytes;
  void** arguments;
  void** extra;
};

/// The driver takes a kernel of a library where there is no function.
struct DriverKernelParameters : KernelParameters {
  const void* kernel;
};

struct FillParameters {
  Address address;
  size_t pitch_bytes;
  unsigned value, element_bytes;
  size_t width, height;
};

Work kernel_from(const void* parameters) {
  const auto& [function, grid, block, shared_bytes, arguments, extra] = given<KernelParameters>(parameters);
  const bool of_library = function == nullptr && call_form.of_driver;
  return launching(of_library ? given<DriverKernelParameters>(parameters).kernel : function,
                   {grid, block, shared_bytes}, arguments, extra);
}

Work fill_from(const void* parameters) {
  const auto& [address, pitch_bytes, value, element_bytes, width, height] = given<FillParameters>(parameters);
  return filling({address, pitch_bytes}, value, element_bytes, {width * element_bytes, height});
}

/// A library's call is a kernel node too, and as on a card its function is not one that the runtime knows.
KernelWork& kernel_in(Node& node) {
  auto* kernel = node.work.target<KernelWork>();
  require(kernel != nullptr, Status::invalid_function);
  kernel->arguments.clear();
  size_t offset = 0;
  for (const auto& parameter : function_of(kernel->handle).parameters)
    kernel->arguments.push_back(&kernel->bytes[std::exchange(offset, offset + parameter.bytes)]);
  return *kernel;
}

template <class Kind>
const Kind& work_in(const Node& node) {
  return given<Kind>(node.work.target<Kind>());
}

template <class Value>
void put_as(void* place, const Value& value) {
  put(static_cast<Value*>(place), value);
}

}  // namespace

Work work_from(NodeType type, const void* parameters) {
  switch (type) {
    case kernel_node:
      return kernel_from(parameters);
    case copy_node:
      return call_form.of_driver ? copying_as_driver(parameters) : copying_3d(parameters);
    case fill_node:
      return fill_from(parameters);
    case host_node:
      return require(given<HostWork>(parameters).function != nullptr), given<HostWork>(parameters);
    case graph_node:
      return GraphWork{copy_of(graph_of(static_cast<const Graph*>(parameters)))};
    case empty_node:
      return {};
    case wait_node:
    case record_node:
      return EventWork{&event_of(const_cast<void*>(parameters)), type == wait_node};
    case allocation_node:
      return allocating_in_graph(const_cast<void*>(parameters));
    case free_node:
      return freeing_in_graph(address_of(parameters));
    default:
      record_uncounted("conditional nodes and semaphores in graphs");
      throw Refusal(Status::not_supported);
  }
}

void write_parameters(Node& node, void* parameters) {
  switch (node.type) {
    case kernel_node: {
      KernelWork& kernel = kernel_in(node);
      return put_as(parameters, KernelParameters{call_form.of_driver ? &function_of(kernel.handle) : kernel.handle,
                                                 kernel.shape.grid, kernel.shape.block,
                                                 static_cast<unsigned>(kernel.shape.dynamic_shared_bytes),
                                                 kernel.arguments.data(), nullptr});
    }
    case copy_node:
      return (call_form.of_driver ? describe_as_driver : describe_3d)(work_in<CopyWork>(node), parameters);
    case fill_node: {
      const auto& [to, value, element_bytes, extent] = work_in<FillWork>(node);
      return put_as(parameters, FillParameters{to.address, to.pitch_bytes, value, static_cast<unsigned>(element_bytes),
                                               extent.width / element_bytes, extent.height});
    }
    case host_node:
      return put_as(parameters, work_in<HostWork>(node));
    case graph_node:
      return put_as(parameters, work_in<GraphWork>(node).graph.get());
    case wait_node:
    case record_node:
      return put_as(parameters, work_in<EventWork>(node).event);
    default:
      return write_memory_parameters(node, parameters);
  }
}

void apply_attributes(Node& node) {
  if (node.work.target<KernelWork>() == nullptr) return;
  KernelWork& kernel = kernel_in(node);
  for (const auto& [id, value] : node.attributes) apply_attribute(kernel.shape, id, value);
  node.work = launching(kernel.handle, kernel.shape, kernel.arguments.data());
}

}  // namespace roofcast::runtime
