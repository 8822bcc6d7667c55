// Device code is registered by nvcc's generated code, or loaded by programs through the driver.
#include "modules.hpp"

#include <elf.h>

#include <cstdio>
#include <cstring>
#include <unordered_map>

#include "ranges/ranges.hpp"

namespace roofcast::runtime {
namespace {

struct Code {
  std::unordered_map<const void*, Function*> functions;
  int modules_sent = 0;
  int functions_sent = 0;
};

/// Returns the bytes of a fat binary, a cubin or PTX, none of which comes with its size.
std::string_view image_at(const void* start) {
  struct Wrapper {
    std::uint32_t magic, version;
    const void* fat_binary;
  };
  struct FatHeader {
    std::uint32_t magic;
    std::uint16_t version, header_bytes;
    std::uint64_t body_bytes;
  };
  require(start != nullptr);
  const auto* bytes = static_cast<const char*>(start);
  const auto starts_with = [&](const char* magic) { return std::strncmp(bytes, magic, 4) == 0; };
  if (starts_with("\xb1\x43\x62\x46")) return image_at(static_cast<const Wrapper*>(start)->fat_binary);
  if (starts_with("\x50\xed\x55\xba")) {
    const auto& header = *static_cast<const FatHeader*>(start);
    return {bytes, header.header_bytes + header.body_bytes};
  }
  if (!starts_with(ELFMAG)) return bytes;
  const auto& elf = *static_cast<const Elf64_Ehdr*>(start);
  return {bytes, std::max(elf.e_shoff + size_t{elf.e_shnum} * elf.e_shentsize,
                          elf.e_phoff + size_t{elf.e_phnum} * elf.e_phentsize)};
}

Module* module_of(std::string image) {
  auto* module = new Module{{}, std::move(image)};
  module->image = module->own_image;
  return module;
}

std::string file_bytes(const char* path) {
  std::FILE* file = path == nullptr ? nullptr : std::fopen(path, "rb");
  require(file != nullptr, Status::file_not_found);
  std::string bytes;
  std::array<char, BUFSIZ> part{};
  for (size_t count = part.size(); count == part.size(); bytes.append(part.data(), count))
    count = std::fread(part.data(), 1, part.size(), file);
  std::fclose(file);
  return bytes;
}

Function& add_function(Module* module, const char* symbol) {
  require(module != nullptr && symbol != nullptr);
  Function& function = module->functions.try_emplace(symbol, Function{module, symbol}).first->second;
  return *(lasting<Code>().functions[&function] = &function);
}

void describe(Function& function) {
  if (function.id >= 0) return;
  function.facts = ask(messages::Function{module_id(*function.module)}, function.symbol);
  function.id = lasting<Code>().functions_sent++;
  function.parameters.resize(function.facts.parameters);
  receive(function.parameters.data(), function.parameters.size() * sizeof(messages::Function::Parameter));
}

}  // namespace

int module_id(Module& module) {
  if (module.id < 0) {
    send(messages::Module{lasting<Code>().modules_sent, is_installed_code(module.image.data())}, {}, module.image);
    module.id = lasting<Code>().modules_sent++;
  }
  return module.id;
}

Function& function_of(const void* handle) {
  const auto& functions = lasting<Code>().functions;
  const auto found = functions.find(handle);
  require(found != functions.end(), Status::invalid_function);
  return *found->second;
}

Function& described(const void* handle) {
  Function& function = function_of(handle);
  describe(function);
  require(function.facts.found, Status::no_kernel_image);
  return function;
}

ROOFCAST_EXPORT Module* __cudaRegisterFatBinary(const void* wrapper) { return new Module{image_at(wrapper)}; }

ROOFCAST_EXPORT void __cudaRegisterFunction(Module* module, const void* stub, char* /*name*/, const char* symbol) {
  driver_call([&] { lasting<Code>().functions.try_emplace(stub, &add_function(module, symbol)); });
}

ROOFCAST_EXPORT char __cudaInitModule() { return 1; }

ROOFCAST_EXPORT int __cudaGetKernel(Function** function, const void* stub) {
  return runtime_call([&] { put(function, &function_of(stub)); });
}
ROOFCAST_ALIAS(cudaGetKernel, __cudaGetKernel);
ROOFCAST_ALIAS(cudaGetFuncBySymbol, __cudaGetKernel);
ROOFCAST_ALIAS(cuKernelGetFunction, __cudaGetKernel);

ROOFCAST_EXPORT int cuModuleLoadData(Module** module, const void* image) {
  return driver_call([&] { put(module, module_of(std::string(image_at(image)))); });
}
ROOFCAST_ALIAS(cuModuleLoadDataEx, cuModuleLoadData);
ROOFCAST_ALIAS(cuModuleLoadFatBinary, cuModuleLoadData);
ROOFCAST_ALIAS(cuLibraryLoadData, cuModuleLoadData);
ROOFCAST_ALIAS(cudaLibraryLoadData, cuModuleLoadData);

ROOFCAST_EXPORT int cuModuleLoad(Module** module, const char* path) {
  return driver_call([&] { put(module, module_of(file_bytes(path))); });
}
ROOFCAST_ALIAS(cuLibraryLoadFromFile, cuModuleLoad);
ROOFCAST_ALIAS(cudaLibraryLoadFromFile, cuModuleLoad);

ROOFCAST_EXPORT int cuLibraryGetModule(Module** module, Module* library) {
  return driver_call([&] { put(module, library); });
}

ROOFCAST_EXPORT int cuModuleGetFunction(Function** handle, Module* module, const char* symbol) {
  return driver_call([&] {
    Function& function = add_function(module, symbol);
    describe(function);
    require(function.facts.found, Status::not_found);
    put(handle, &function);
  });
}
ROOFCAST_ALIAS(cuLibraryGetKernel, cuModuleGetFunction);
ROOFCAST_ALIAS(cudaLibraryGetKernel, cuModuleGetFunction);

// The linker takes one input, and hands it back.
ROOFCAST_EXPORT int cuLinkCreate_v2(unsigned /*options*/, void* /*names*/, void* /*values*/, std::string** state) {
  return driver_call([&] { put(state, new std::string); });
}
ROOFCAST_EXPORT int cuLinkAddData_v2(std::string* state, int /*type*/, const char* data, size_t bytes) {
  return driver_call([&] { require(state->empty(), Status::not_supported), state->assign(data, bytes); });
}
ROOFCAST_EXPORT int cuLinkComplete(std::string* state, void** image, size_t* bytes) {
  return driver_call([&] { put(image, state->data()), put_if_wanted(bytes, state->size() + 1); });
}
ROOFCAST_EXPORT int cuLinkDestroy(std::string* state) {
  return driver_call([&] { delete state; });
}

}  // namespace roofcast::runtime
