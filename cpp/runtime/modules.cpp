// Device code is registered by nvcc's generated code, or loaded by programs through the driver.
#include "modules.hpp"

#include <elf.h>

#include <cstdio>
#include <cstring>
#include <unordered_map>

#include "forms.hpp"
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
  if (!starts_with(ELFMAG)) return require(std::strstr(bytes, ".version") != nullptr, Status::invalid_image), bytes;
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

std::vector<Function*> functions_in(Module* module) {
  require(module != nullptr, Status::invalid_handle);
  std::string symbols(ask(messages::Kernels{module_id(*module)}), '\0');
  receive(symbols.data(), symbols.size());
  std::vector<Function*> functions;
  for (size_t at = 0; at < symbols.size(); at += functions.back()->symbol.size() + 1)
    functions.push_back(&add_function(module, &symbols[at]));
  return functions;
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
  require(found != functions.end(),
          handle == nullptr && !call_form.of_driver ? Status::invalid_function : Status::invalid_handle);
  return *found->second;
}

Function& described(const void* handle) {
  Function& function = function_of(handle);
  describe(function);
  require(function.facts.found, Status::no_kernel_image);
  return function;
}

/// Each face's __cudaRegisterFatBinary calls this.
ROOFCAST_EXPORT Module* __cudaRegisterFatBinaryOf(const void* wrapper, int runtime_version) {
  return new Module{.image = image_at(wrapper), .runtime_version = runtime_version};
}

ROOFCAST_EXPORT void __cudaRegisterFunction(Module* module, const void* stub, char* /*name*/, const char* symbol) {
  driver_call([&] { lasting<Code>().functions.try_emplace(stub, &add_function(module, symbol)); });
}

ROOFCAST_EXPORT char __cudaInitModule() { return 1; }

ROOFCAST_EXPORT int __cudaGetKernel(Function** function, const void* stub) {
  return runtime_call([&] { put(function, &function_of(stub)); });
}
ROOFCAST_ALIAS(cudaGetKernel, __cudaGetKernel);
ROOFCAST_ALIAS(cudaGetFuncBySymbol, __cudaGetKernel);

ROOFCAST_EXPORT int cudaLibraryLoadData(Module** module, const void* image) {
  return runtime_call([&] { put(module, module_of(std::string(image_at(image)))); });
}
ROOFCAST_EXPORT int cudaLibraryLoadFromFile(Module** module, const char* path) {
  return runtime_call([&] {
    std::string bytes = file_bytes(path);
    image_at(bytes.c_str());
    put(module, module_of(std::move(bytes)));
  });
}

ROOFCAST_EXPORT int cuLibraryGetModule(Module** module, Module* library) {
  return driver_call([&] { put(module, library); });
}

ROOFCAST_EXPORT int cudaLibraryGetKernel(Function** handle, Module* module, const char* symbol) {
  return runtime_call([&] {
    Function& function = add_function(module, symbol);
    describe(function);
    require(function.facts.found, Status::not_found);
    put(handle, &function);
  });
}
ROOFCAST_EXPORT int cudaLibraryGetKernelCount(unsigned* count, Module* module) {
  return runtime_call([&] { put(count, functions_in(module).size()); });
}
ROOFCAST_EXPORT int cudaLibraryEnumerateKernels(Function** handles, unsigned room, Module* module) {
  return runtime_call([&] {
    const std::vector<Function*> functions = functions_in(module);
    require(handles != nullptr);
    std::copy_n(functions.begin(), std::min<size_t>(room, functions.size()), handles);
  });
}
ROOFCAST_EXPORT int cuFuncGetModule(Module** module, const void* handle) {
  return driver_call([&] { put(module, function_of(handle).module); });
}
ROOFCAST_ALIAS(cuKernelGetLibrary, cuFuncGetModule);
ROOFCAST_EXPORT int cuFuncIsLoaded(int* loaded, const void* handle) {
  return driver_call([&] { put(loaded, function_of(handle).id >= 0); });
}
ROOFCAST_EXPORT int cuModuleGetLoadingMode(int* mode) {
  constexpr int lazy_loading = 2;
  return driver_call([&] { put(mode, lazy_loading); });
}

// The linker takes one input, and hands it back.
ROOFCAST_EXPORT int cuLinkCreate_v2(unsigned /*options*/, void* /*names*/, void* /*values*/, std::string** state) {
  return driver_call([&] { put(state, new std::string); });
}
ROOFCAST_EXPORT int cuLinkAddData_v2(std::string* state, int /*type*/, const char* data, size_t bytes) {
  return driver_call([&] { require(state->empty(), Status::not_supported), state->assign(data, bytes); });
}
ROOFCAST_EXPORT int cuLinkAddFile_v2(std::string* state, int /*type*/, const char* path) {
  return driver_call([&] { require(state->empty(), Status::not_supported), *state = file_bytes(path); });
}
ROOFCAST_EXPORT int cuLinkComplete(std::string* state, void** image, size_t* bytes) {
  return driver_call([&] { put(image, state->data()), put_if_wanted(bytes, state->size() + 1); });
}
ROOFCAST_EXPORT int cuLinkDestroy(std::string* state) {
  return driver_call([&] { delete state; });
}

}  // namespace roofcast::runtime
