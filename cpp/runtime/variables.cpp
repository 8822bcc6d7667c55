// Each __device__, __constant__ and __managed__ variable is an allocation from its first use.
#include "copies.hpp"
#include "memory.hpp"
#include "modules.hpp"

namespace roofcast::runtime {
namespace {

struct Variable {
  Module* module = nullptr;
  std::string symbol;
  size_t bytes = 0;
  Address address = 0;
};

using Variables = std::map<const void*, Variable>;

Variable& placed(Variable& variable) {
  if (variable.address != 0) return variable;
  const auto [address, bytes] = ask(messages::Variable{module_id(*variable.module)}, variable.symbol);
  if (bytes > 0) add_variable(variable.address = address, variable.bytes = bytes);
  return variable;
}

Variable& variable_of(const void* symbol) {
  const auto found = lasting<Variables>().find(symbol);
  require(found != lasting<Variables>().end(), Status::invalid_symbol);
  require(placed(found->second).address != 0, Status::no_kernel_image);
  return found->second;
}

}  // namespace

Work copying_to_symbol(const void* symbol, Address from, size_t bytes, size_t offset, int kind) {
  const Variable& variable = variable_of(symbol);
  require(offset <= variable.bytes && bytes <= variable.bytes - offset);
  require(kind != host_to_host && kind != device_to_host, Status::invalid_direction);
  return copying({variable.address + offset}, {from}, {bytes}, kind);
}

Work copying_from_symbol(Address to, const void* symbol, size_t bytes, size_t offset, int kind) {
  const Variable& variable = variable_of(symbol);
  require(offset <= variable.bytes && bytes <= variable.bytes - offset);
  require(kind != host_to_host && kind != host_to_device, Status::invalid_direction);
  return copying({to}, {variable.address + offset}, {bytes}, kind);
}

ROOFCAST_EXPORT void __cudaRegisterVar(Module* module, const void* shadow, char* /*name*/, const char* symbol,
                                       int /*external*/, size_t bytes) {
  driver_call([&] { lasting<Variables>()[shadow] = {module, symbol, bytes}; });
}

ROOFCAST_EXPORT void __cudaRegisterManagedVar(Module* module, Address* pointer, char* /*name*/, const char* symbol,
                                              int /*external*/, size_t bytes) {
  driver_call([&] {
    *pointer = allocate(bytes, Allocation::Kind::managed, module_id(*module), symbol);
    lasting<Variables>()[pointer_to(*pointer)] = {module, symbol, bytes, *pointer};
  });
}

ROOFCAST_EXPORT int cudaGetSymbolAddress(Address* address, const void* symbol) {
  return runtime_call([&] { put(address, variable_of(symbol).address); });
}
ROOFCAST_EXPORT int cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return runtime_call([&] { put(bytes, variable_of(symbol).bytes); });
}

ROOFCAST_EXPORT int cuModuleGetGlobal_v2(Address* address, size_t* bytes, Module* module, const char* symbol) {
  return driver_call([&] {
    require(module != nullptr && symbol != nullptr);
    Variable& variable = lasting<std::map<std::pair<Module*, std::string>, Variable>>()[{module, symbol}];
    if (variable.address == 0) variable = {module, symbol};
    require(placed(variable).address != 0, Status::not_found);
    put_if_wanted(address, variable.address), put_if_wanted(bytes, variable.bytes);
  });
}
ROOFCAST_ALIAS(cuLibraryGetGlobal, cuModuleGetGlobal_v2);
ROOFCAST_ALIAS(cudaLibraryGetGlobal, cuModuleGetGlobal_v2);

ROOFCAST_COPY(cudaMemcpyToSymbol, cudaMemcpyToSymbolAsync, copying_to_symbol(symbol, from, bytes, offset, kind),
              const void* symbol, Address from, size_t bytes, size_t offset, int kind)
ROOFCAST_COPY(cudaMemcpyFromSymbol, cudaMemcpyFromSymbolAsync, copying_from_symbol(to, symbol, bytes, offset, kind),
              Address to, const void* symbol, size_t bytes, size_t offset, int kind)

}  // namespace roofcast::runtime
