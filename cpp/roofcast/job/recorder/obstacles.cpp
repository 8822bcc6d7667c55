#include "roofcast/job/recorder/obstacles.hpp"

#include <algorithm>
#include <filesystem>

#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/units.hpp"
#include "roofcast/job/recorder/messages.hpp"

namespace roofcast::recorder {
namespace {

bool is_nvidias(const std::string& file) {
  constexpr std::array prefixes{"libcublas", "libcuda",   "libcudnn",    "libcufft",    "libcufile",
                                "libcupti",  "libcurand", "libcusolver", "libcusparse", "libcutensor",
                                "libnccl",   "libnpp",    "libnv"};
  return std::any_of(prefixes.begin(), prefixes.end(), [&](const char* prefix) { return file.starts_with(prefix); });
}

}  // namespace

std::string private_interface_message(std::string_view path) {
  const std::string file = std::filesystem::path(path).filename();
  if (is_nvidias(file)) return formatted("{} needs a real driver, so its calls failed and are not counted.", file);
  if (const std::string_view package = between(path, "-packages/", "/"); !package.empty()) {
    return formatted(
        "The Python package {} has CUDA's runtime linked into {} with its symbols stripped, so its calls failed and "
        "are not counted. Programs that use PyTorch, Triton or the driver's interface do run, and `roofcast predict` "
        "takes a single kernel's source or PTX from any package.",
        package, file);
  }
  return formatted(
      "{} has CUDA's runtime linked in, but with its symbols stripped or from before CUDA 12, so its calls failed and "
      "are not counted. Build it with CUDA 12 or 13, and either do not strip it or link it with `-cudart shared`.",
      file);
}

std::string fallback_message(std::string_view framework) {
  if (framework == "PyTorch")
    return "PyTorch stayed on the CPU. It must be the CUDA build, and its tensors must be on \"cuda\".";
  return formatted("{} falls back to the CPU when it finds no real card, and what it computes there is not counted.",
                   framework);
}

std::string address_space_message(std::string_view limit_bytes) {
  const std::string need = formatted(
      "Every allocation fails, because the stand-in cannot reserve {} of address space, of which only what the program "
      "writes takes memory.",
      format_bytes(messages::address_space_bytes));
  const auto limit = leading_number(limit_bytes);
  if (!limit) return need + " Strict accounting of memory (vm.overcommit_memory = 2) forbids that.";
  return formatted("{} The limit is {}; lift it with `ulimit -v unlimited`.", need,
                   format_bytes(static_cast<double>(*limit)));
}

}  // namespace roofcast::recorder
