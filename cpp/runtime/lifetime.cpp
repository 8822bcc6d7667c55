// During the life of a process, the stand-in looks at each object that is loaded, and reports an orderly end.
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <span>

#include "host_clock.hpp"
#include "ranges/ranges.hpp"
#include "static_runtime.hpp"

namespace roofcast::runtime {
namespace {

/// These take the CPU, often in silence, when they find no card that suits them. Each is known by a part of a path.
constexpr std::pair<std::string_view, std::string_view> frameworks[] = {{"/jaxlib/", "JAX"},
                                                                        {"/libtensorflow", "TensorFlow"},
                                                                        {"/libtorch_cpu", "PyTorch"},
                                                                        {"onnxruntime", "ONNX Runtime"},
                                                                        {"/libxgboost", "XGBoost"}};

__attribute__((constructor)) void before_the_program() {
  const ClockStop stop;
  redirect_static_runtime(object_at(0));
}

__attribute__((destructor)) void after_the_program() { say_goodbye(); }

}  // namespace

dl_phdr_info object_at(Address address) {
  struct Search {
    Address address;
    dl_phdr_info found;
  } search{address, {}};
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t /*size*/, void* data) {
        auto& own = *static_cast<Search*>(data);
        const auto holds = [&](const Elf64_Phdr& segment) {
          return segment.p_type == PT_LOAD && own.address - object->dlpi_addr - segment.p_vaddr < segment.p_memsz;
        };
        if (own.address != 0 && std::ranges::none_of(std::span(object->dlpi_phdr, object->dlpi_phnum), holds)) return 0;
        own.found = *object;
        return 1;
      },
      &search);
  return search.found;
}

/// The C library's start-up code calls this profiler's hook, if there is one, from every shared library before its
/// constructors run. That is the last moment to redirect a library, whose constructors register its kernels.
ROOFCAST_EXPORT void __gmon_start__() {
  const ClockStop stop;
  const dl_phdr_info library = object_at(address_of(__builtin_return_address(0)));
  if (library.dlpi_name == nullptr || *library.dlpi_name == '\0') return;
  redirect_static_runtime(library);
  look_for_pytorch(library.dlpi_name);
  for (const auto& [path_part, name] : frameworks) {
    if (std::string_view(library.dlpi_name).find(path_part) != std::string_view::npos)
      send_apart(messages::Framework{}, name);
  }
}

}  // namespace roofcast::runtime

/// Python's workers end this way, which runs no destructor.
ROOFCAST_EXPORT void _exit(int status) {
  roofcast::runtime::say_goodbye();
  for (;;) syscall(SYS_exit_group, status);
}
